/** Makes message listeners acknowledge or redeliver a rejected call. Internal. */
@NullMarked
package dev.repeatlimit.spring.messaging;

import org.jspecify.annotations.NullMarked;

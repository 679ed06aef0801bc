/** Creates the store that the properties select. Internal. */
@NullMarked
package dev.repeatlimit.spring.store;

import org.jspecify.annotations.NullMarked;

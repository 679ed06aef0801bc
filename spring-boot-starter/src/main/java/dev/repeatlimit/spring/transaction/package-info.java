/** Observes and joins Spring transactions. Internal. */
@NullMarked
package dev.repeatlimit.spring.transaction;

import org.jspecify.annotations.NullMarked;

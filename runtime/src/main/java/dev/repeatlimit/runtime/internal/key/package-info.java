/** The text form of keys. */
@NullMarked
package dev.repeatlimit.runtime.internal.key;

import org.jspecify.annotations.NullMarked;

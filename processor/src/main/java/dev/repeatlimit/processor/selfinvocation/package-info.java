/** Detects calls on {@code this} that bypass the wrapper. Requires javac. */
@NullMarked
package dev.repeatlimit.processor.selfinvocation;

import org.jspecify.annotations.NullMarked;

/** Threads and future utilities. */
@NullMarked
package dev.repeatlimit.runtime.internal.concurrent;

import org.jspecify.annotations.NullMarked;

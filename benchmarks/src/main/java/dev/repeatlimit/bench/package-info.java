/** The benchmark suites and reports of {@code scripts/bench}. */
@NullMarked
package dev.repeatlimit.bench;

import org.jspecify.annotations.NullMarked;

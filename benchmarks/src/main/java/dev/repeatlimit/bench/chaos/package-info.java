/** The fault injection run of {@code scripts/chaos}: worker JVMs, faults and a history checker. */
@NullMarked
package dev.repeatlimit.bench.chaos;

import org.jspecify.annotations.NullMarked;

/** RepeatLimit and the implementations that it is compared with, each guarding the same method. */
@NullMarked
package dev.repeatlimit.bench.guards;

import org.jspecify.annotations.NullMarked;

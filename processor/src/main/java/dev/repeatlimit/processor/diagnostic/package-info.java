/** The catalogue of errors and warnings, their source locations, and their reporting. */
@NullMarked
package dev.repeatlimit.processor.diagnostic;

import org.jspecify.annotations.NullMarked;

/** Reads and validates an annotated type, and produces its wrapper model. */
@NullMarked
package dev.repeatlimit.processor.reader;

import org.jspecify.annotations.NullMarked;

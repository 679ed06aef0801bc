/** Writes a wrapper model as Java source. */
@NullMarked
package dev.repeatlimit.processor.writer;

import org.jspecify.annotations.NullMarked;

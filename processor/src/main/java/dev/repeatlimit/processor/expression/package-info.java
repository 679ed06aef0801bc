/** Parses key paths and success conditions, and resolves them against types. */
@NullMarked
package dev.repeatlimit.processor.expression;

import org.jspecify.annotations.NullMarked;

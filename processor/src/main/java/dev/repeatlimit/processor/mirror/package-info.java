/** Compiler-independent queries on the language model. */
@NullMarked
package dev.repeatlimit.processor.mirror;

import org.jspecify.annotations.NullMarked;

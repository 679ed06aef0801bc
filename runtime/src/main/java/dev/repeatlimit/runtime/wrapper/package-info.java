/** Types for generated code only. */
@NullMarked
package dev.repeatlimit.runtime.wrapper;

import org.jspecify.annotations.NullMarked;

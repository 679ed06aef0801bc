/**
 * The annotation processor. It reads each annotated type into a model, and writes its wrapper. The
 * subpackages are internal.
 */
@NullMarked
package dev.repeatlimit.processor;

import org.jspecify.annotations.NullMarked;

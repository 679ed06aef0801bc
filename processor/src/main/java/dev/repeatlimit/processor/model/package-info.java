/** The validated model that the reader produces and the writer consumes. */
@NullMarked
package dev.repeatlimit.processor.model;

import org.jspecify.annotations.NullMarked;

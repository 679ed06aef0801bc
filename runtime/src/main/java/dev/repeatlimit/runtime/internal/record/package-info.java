/** The stored records, and the key state that they represent. */
@NullMarked
package dev.repeatlimit.runtime.internal.record;

import org.jspecify.annotations.NullMarked;

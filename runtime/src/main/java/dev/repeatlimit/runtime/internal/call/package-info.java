/** One guarded call, from its claim to the decision on its outcome. */
@NullMarked
package dev.repeatlimit.runtime.internal.call;

import org.jspecify.annotations.NullMarked;

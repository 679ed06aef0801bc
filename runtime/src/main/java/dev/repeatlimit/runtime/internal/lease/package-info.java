/** The state machine of one key: claim, renew and finish. */
@NullMarked
package dev.repeatlimit.runtime.internal.lease;

import org.jspecify.annotations.NullMarked;

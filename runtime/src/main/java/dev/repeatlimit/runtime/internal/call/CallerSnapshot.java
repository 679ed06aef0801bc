package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.runtime.CallerContext;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link CallerContext} reported when a call was made.
 *
 * @param identity null unless the operation replays results
 * @param isNested whether another guarded call was running on the calling thread
 */
public record CallerSnapshot(
    CallerContext.@Nullable Transaction transaction,
    CallerContext.@Nullable Identity identity,
    boolean isNested) {
  /** Queries {@code context} on the calling thread. */
  public static CallerSnapshot capture(OperationConfig config, CallerContext context) {
    return new CallerSnapshot(
        config.followsCallerTransaction() ? context.transaction() : null,
        config.serializer() == null ? null : context.getIdentity(),
        CallScope.getCurrent() != null);
  }
}

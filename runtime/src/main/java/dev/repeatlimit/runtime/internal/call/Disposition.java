package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.TransactionOutcome;
import org.jspecify.annotations.Nullable;

/** What a finished call leaves under its key. {@link #decide} is the only code that chooses it. */
enum Disposition {
  /** A {@code done} record. */
  DONE,
  /** No record. */
  RELEASE,
  /** A {@code failed} record. */
  BLOCK;

  /**
   * Returns the cell of the outcome table.
   *
   * @param transaction null if the method's writes were in no observed transaction
   * @param onFailure the operation's action for this failure
   */
  static Disposition decide(
      MethodOutcome method, @Nullable TransactionOutcome transaction, OnFailure onFailure) {
    Disposition byAttributes = onFailure == OnFailure.BLOCK ? BLOCK : RELEASE;
    return switch (method) {
      case SUCCEEDED ->
          switch (transaction) {
            case null -> DONE;
            case COMMITTED -> DONE;
            case ROLLED_BACK -> byAttributes;
            case UNKNOWN -> BLOCK;
          };
      case FAILED ->
          transaction == null || transaction == TransactionOutcome.ROLLED_BACK
              ? byAttributes
              : BLOCK;
      case DECLINED -> RELEASE;
      case UNKNOWN -> BLOCK;
    };
  }
}

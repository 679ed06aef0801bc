package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.CallerContext;

/** A transaction of a broker's client, which undoes only the messages sent in it. */
interface BrokerTransaction extends CallerContext.Transaction {
  /** Returns a number that grows with each send after the first {@link #onCompletion}. */
  int getSendCount();
}

package dev.repeatlimit.spring.support;

/** The HTTP headers that the starter writes. */
public final class HttpHeaderNames {
  /** Marks a response that was stored by an earlier request. */
  public static final String REPLAYED = "Idempotent-Replayed";

  private HttpHeaderNames() {}
}

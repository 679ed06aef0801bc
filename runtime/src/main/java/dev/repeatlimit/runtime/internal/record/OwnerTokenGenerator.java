package dev.repeatlimit.runtime.internal.record;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;

/** Generates owner tokens: a 96-bit counter with a random start, as 16 characters. */
public final class OwnerTokenGenerator {
  private final int highBits;
  private final AtomicLong lowBits;

  /** Creates a generator with a new random start. */
  public OwnerTokenGenerator() {
    SecureRandom random = new SecureRandom();
    highBits = random.nextInt();
    lowBits = new AtomicLong(random.nextLong());
  }

  /** Returns a token that no other call has. */
  public String generateToken() {
    return Base64.getUrlEncoder()
        .encodeToString(
            ByteBuffer.allocate(12).putInt(highBits).putLong(lowBits.incrementAndGet()).array());
  }
}

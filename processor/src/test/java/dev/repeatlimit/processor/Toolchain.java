package dev.repeatlimit.processor;

import static java.util.stream.Collectors.joining;

import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.jackson.JacksonCodec;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;

/** The class path entries of this build, for the compilers that the tests run. */
final class Toolchain {
  private Toolchain() {}

  static String findClassPathEntries(String pattern) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, 0))
        .filter(Pattern.compile(pattern).asPredicate())
        .collect(joining(File.pathSeparator));
  }

  static String getUserClassPath() {
    return findClassPathEntries(
        "/(annotations|runtime)/target|caffeine|slf4j-api|objenesis|jspecify|assertj|reactor-core|reactive-streams|jackson");
  }

  static String getProcessorPath() {
    return findClassPathEntries("/(annotations/target|processor/target/classes)|javapoet");
  }

  /** Runs a case's {@code Check.run}, which asserts how its generated classes behave. */
  static void runCheck(Path classes) throws Exception {
    try (URLClassLoader loader =
            new URLClassLoader(
                new URL[] {classes.toUri().toURL()}, Toolchain.class.getClassLoader());
        Idempotency idempotency =
            Idempotency.builder(InMemoryStore.create()).codec(JacksonCodec.create()).build()) {
      Method run =
          loader
              .loadClass(Files.exists(classes.resolve("Check.class")) ? "Check" : "shop.Check")
              .getDeclaredMethod("run", Idempotency.class);
      run.setAccessible(true);
      run.invoke(null, idempotency);
    }
  }
}

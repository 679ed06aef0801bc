package dev.repeatlimit.processor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case compiles with no warning, and its own checks pass. */
class ShapesTest {
  @TempDir Path directory;

  static Stream<Arguments> listCases() {
    return Sources.listCases("shapes")
        .flatMap(
            name -> Arrays.stream(Compiler.values()).map(compiler -> Arguments.of(name, compiler)));
  }

  @ParameterizedTest
  @MethodSource("listCases")
  void wrapper_supportedShape_compilesAndPassesChecks(String name, Compiler compiler)
      throws Exception {
    Compiler.Result result = compiler.compile(Sources.of(name), directory);
    assertThat(result.formatMessages(Diagnostic.Kind.ERROR)).isEmpty();
    if (compiler == Compiler.JAVAC) {
      assertThat(result.formatMessages(Diagnostic.Kind.values())).isEmpty();
    }
    Toolchain.runCheck(result.classes());
  }

  /** Run with {@code -Dgolden.update} to rewrite the files. */
  @ParameterizedTest
  @EnumSource(Compiler.class)
  void wrapper_turkishLocale_matchesGoldenFiles(Compiler compiler) throws IOException {
    Locale locale = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr-TR"));
    Path generated;
    try {
      generated = compiler.compile(Sources.of("shapes/shop.txt"), directory).generated();
    } finally {
      Locale.setDefault(locale);
    }
    for (String name : List.of("OrderServiceIdempotent.java", "PaymentsIdempotent.java")) {
      Path golden = Path.of("src/test/resources/golden", name);
      if (Boolean.getBoolean("golden.update") && compiler == Compiler.JAVAC) {
        Files.writeString(golden, Files.readString(generated.resolve("shop").resolve(name)));
      }
      assertThat(generated.resolve("shop").resolve(name)).hasSameTextualContentAs(golden);
    }
  }
}

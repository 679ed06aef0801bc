package dev.repeatlimit.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.testing.Executables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SnippetsTest {
  private static final String IMPORTS =
      """
      import static org.junit.jupiter.api.Assertions.*;
      import dev.repeatlimit.*; import dev.repeatlimit.runtime.*; import dev.repeatlimit.runtime.jdbc.*;
      import dev.repeatlimit.runtime.memory.*; import dev.repeatlimit.runtime.redis.*;
      import java.math.*; import java.sql.Connection; import java.time.*; import java.util.*;
      import java.util.concurrent.*; import javax.sql.DataSource;
      import org.junit.jupiter.api.Test; import org.redisson.api.RedissonClient;
      import org.springframework.stereotype.Service;
      import org.springframework.transaction.annotation.Transactional;
      """;

  @TempDir Path directory;

  static List<MarkdownPage> listPages() throws IOException {
    return MarkdownPage.readAll();
  }

  @ParameterizedTest
  @MethodSource("listPages")
  void javaBlocks_everyPage_compilePassAndMatchSources(MarkdownPage page) throws Exception {
    List<String> sources =
        new ArrayList<>(
            List.of(MarkdownPage.readReadme().findBlock("java", "interface OrderService")));
    page.listBlocks("java").stream()
        .filter(block -> block.excerptOf() == null && !sources.contains(block.code()))
        .map(block -> IMPORTS + block.code())
        .toList()
        .forEach(sources::add);

    assertThat(compileSources(sources)).isEmpty();

    for (MarkdownPage.Block block : page.listBlocks("java")) {
      if (block.excerptOf() != null) {
        Path sample =
            Executables.getProjectRoot()
                .resolve("sample-app/src/main/java/dev/repeatlimit/sample")
                .resolve(block.excerptOf());
        assertThat(
                Files.readString(
                    Files.exists(sample) ? sample : directory.resolve(block.excerptOf())))
            .containsIgnoringWhitespaces(block.code());
      }
    }
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
      for (MatchResult name :
          Pattern.compile("class (\\w+Test) ").matcher(page.text()).results().toList()) {
        runTests(loader.loadClass(name.group(1)));
      }
    }
  }

  @Test
  void readmeError_misspelledProperty_matchesCompilerOutput() throws IOException {
    String misspelledSource =
        MarkdownPage.readReadme()
            .findBlock("java", "interface OrderService")
            .replace("#order.userId", "#order.usrId");

    assertThat(compileSources(List.of(misspelledSource)))
        .contains(MarkdownPage.readReadme().findBlock("", "error:").strip());
  }

  @ParameterizedTest
  @MethodSource("listPages")
  void links_everyPage_resolveToFilesAndHeadings(MarkdownPage page) {
    for (MatchResult link :
        Pattern.compile("]\\(([\\w./-]+)(?:#([\\w-]+))?\\)")
            .matcher(page.text())
            .results()
            .toList()) {
      Path target = page.file().resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(MarkdownPage.read(target).text())
            .containsPattern("(?im)^#+ " + link.group(2).replace("-", "[ -]") + "$");
      }
    }
  }

  /** Compiles {@code sources}, and returns the compiler's output. */
  private String compileSources(List<String> sources) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-encoding",
                "UTF-8",
                "-d",
                directory.toString(),
                "-processor",
                "dev.repeatlimit.processor.RepeatLimitProcessor"));

    for (String source : sources) {
      String name =
          Pattern.compile("(?:class|interface) (\\w+)")
              .matcher(source)
              .results()
              .findFirst()
              .orElseThrow()
              .group(1);
      arguments.add(Files.writeString(directory.resolve(name + ".java"), source).toString());
    }
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    javax.tools.ToolProvider.getSystemJavaCompiler()
        .run(null, output, output, arguments.toArray(String[]::new));
    return output.toString(UTF_8);
  }

  private static void runTests(Class<?> type) throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    List<Method> tests =
        Arrays.stream(type.getDeclaredMethods())
            .filter(method -> method.isAnnotationPresent(Test.class))
            .toList();
    assertThat(tests).isNotEmpty();
    for (Method test : tests) {
      test.setAccessible(true);
      test.invoke(constructor.newInstance());
    }
  }
}

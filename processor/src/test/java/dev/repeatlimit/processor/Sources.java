package dev.repeatlimit.processor;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The source files of one case. In its resource, each starts with a line {@code // file: NAME}. */
record Sources(Map<String, String> files) {
  /** Prepended to the first line, so that line numbers do not change. */
  private static final String IMPORTS =
      "import dev.repeatlimit.*; import dev.repeatlimit.runtime.*; import java.util.*;"
          + " import java.util.concurrent.*; import static org.assertj.core.api.Assertions.*;";

  static Sources of(String resource) {
    try {
      String text = Files.readString(Path.of("src/test/resources", resource));
      Map<String, String> files = new LinkedHashMap<>();
      for (String section : text.substring(text.indexOf("// file: ")).split("(?m)^// file: ", 0)) {
        if (!section.isEmpty()) {
          String[] nameAndBody = section.split("\n", 2);
          String directory =
              nameAndBody[0].replaceFirst("^(jar|later)/", "").replaceFirst("/?[^/]*$", "");
          String packageDeclaration =
              directory.isEmpty() ? "" : "package " + directory.replace('/', '.') + "; ";
          files.put(nameAndBody[0], packageDeclaration + IMPORTS + nameAndBody[1]);
        }
      }
      return new Sources(files);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Stream<String> listCases(String directory) {
    return Arrays.stream(new File("src/test/resources", directory).list())
        .sorted()
        .map(name -> directory + "/" + name);
  }

  /**
   * Selects the files with {@code prefix}. Files in {@code jar/} are compiled first, and another
   * processor generates those in {@code later/}.
   */
  Sources selectFiles(String prefix) {
    Map<String, String> selected = new LinkedHashMap<>();
    files.forEach((name, text) -> {
      if (prefix.isEmpty() ? !name.matches("(jar|later)/.*") : name.startsWith(prefix)) {
        selected.put(name.substring(prefix.length()), text);
      }
    });
    return new Sources(selected);
  }

  List<Path> writeTo(Path directory) throws IOException {
    List<Path> paths = new ArrayList<>();
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = directory.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      paths.add(Files.writeString(path, file.getValue()));
    }
    return paths;
  }
}

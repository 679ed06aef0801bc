package dev.repeatlimit.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.contentOf;

import dev.repeatlimit.testing.Executables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page of the manual. */
record MarkdownPage(Path file, String text) {
  private static final Pattern BLOCK =
      Pattern.compile("(?:<!-- from (\\S+) -->\n)?```(\\w*)\n(.*?)```", Pattern.DOTALL);

  /** A code block. {@code excerptOf} names the quoted file, or is null for a complete source. */
  record Block(String excerptOf, String code) {}

  static MarkdownPage readReadme() {
    return read(Executables.getProjectRoot().resolve("README.md"));
  }

  static List<MarkdownPage> readAll() throws IOException {
    try (Stream<Path> rootFiles = Files.list(Executables.getProjectRoot());
        Stream<Path> docs = Files.list(Executables.getProjectRoot().resolve("docs"))) {
      return Stream.concat(rootFiles, docs)
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(MarkdownPage::read)
          .toList();
    }
  }

  static MarkdownPage read(Path file) {
    return new MarkdownPage(file, contentOf(file.toFile(), UTF_8));
  }

  List<Block> listBlocks(String language) {
    return BLOCK
        .matcher(text)
        .results()
        .filter(block -> block.group(2).equals(language))
        .map(block -> new Block(block.group(1), block.group(3)))
        .toList();
  }

  String findBlock(String language, String expectedText) {
    return listBlocks(language).stream()
        .map(Block::code)
        .filter(code -> code.contains(expectedText))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}

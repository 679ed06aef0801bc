package dev.repeatlimit.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleasedBuildTest {
  @Test
  void buildJar_missingCommit_namesCommitAndFix(@TempDir Path directory) {
    String commit = "1".repeat(40);
    Path jar = directory.resolve("released.jar");

    assertThatThrownBy(() -> ReleasedBuild.buildJar(commit, jar))
        .hasMessageContainingAll(commit, "git fetch --unshallow");
    assertThat(jar).doesNotExist();
  }
}

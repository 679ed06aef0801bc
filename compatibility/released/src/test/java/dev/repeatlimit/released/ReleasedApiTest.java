package dev.repeatlimit.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.ReleasedBuild;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleasedApiTest {
  @TempDir Path directory;

  @Test
  void frozenNames_currentBuild_areSourceAndBinaryCompatible() {
    List<Path> jars = ReleasedBuild.getReplacedEntries().stream().map(this::toJar).toList();

    assertThat(jars).as("the annotations and the runtime").hasSize(2);
    assertThat(ApiComparator.findIncompatibilities(jars)).isEmpty();
  }

  @Test
  void autoConfiguration_currentBuild_isPublicInItsPackage() throws ClassNotFoundException {
    Class<?> type =
        Class.forName(
            "dev.repeatlimit.spring.RepeatLimitAutoConfiguration",
            false,
            getClass().getClassLoader());

    assertThat(Modifier.isPublic(type.getModifiers())).isTrue();
  }

  @Test
  void build_releasedAssignments_stillCompile() {
    try (Idempotency idempotency = Idempotency.create(InMemoryStore.create())) {
      Operation<Object> untyped = idempotency.operation("untyped").build();
      Operation<?> wildcard = idempotency.operation("wildcard").build();
      Operation<String> typed =
          idempotency.operation("typed").successWhen((String result) -> !result.isEmpty()).build();

      assertThat(List.of(untyped.name(), wildcard.name(), typed.name()))
          .containsExactly("untyped", "wildcard", "typed");
    }
  }

  @Test
  void startJvm_clientOfCurrentApi_runsOnReleasedJar() {
    try (ChildProcess client = ReleasedBuild.startJvm(Client.class, "42")) {
      assertThat(client.awaitExit())
          .containsOnlyOnce("ran 42")
          .contains("rejected", ReleasedBuild.getJar().getFileName().toString());
    }
    assertThat(ReleasedBuild.getClassPath())
        .doesNotContainAnyElementsOf(ReleasedBuild.getReplacedEntries());
  }

  /** japicmp reads only jars, and before the package phase a module is a directory. */
  private Path toJar(Path entry) {
    if (!Files.isDirectory(entry)) {
      return entry;
    }
    Path jar = directory.resolve(entry.getParent().getParent().getFileName() + ".jar");
    Executables.runCommand(
        entry, List.of(Executables.findJdkTool("jar"), "--create", "--file", jar.toString(), "."));
    return jar;
  }

  /** Calls one key twice, and prints the location of the runtime classes. */
  static final class Client {
    private Client() {}

    public static void main(String[] arguments) {
      System.out.println(Idempotency.class.getProtectionDomain().getCodeSource().getLocation());
      try (Idempotency idempotency = Idempotency.create(InMemoryStore.create())) {
        Operation<Object> operation =
            idempotency.operation("print").duration(Duration.ofMinutes(1)).build();
        for (int i = 0; i < 2; i++) {
          operation.run(Key.of(arguments[0]), () -> System.out.println("ran " + arguments[0]));
        }
      } catch (AlreadyDoneException duplicate) {
        System.out.println("rejected");
      }
    }
  }
}

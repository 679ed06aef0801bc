package dev.repeatlimit.processor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.testing.Executables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real compilers and build tools, which find the processor on its path as they do for users. */
class ToolchainsTest {
  private static final String JAVAC = Executables.findJdkTool("javac");

  @TempDir Path directory;

  private Path runJavac(String javac, String resource, String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(javac, "--release", "25", "-encoding", "UTF-8", "-Werror", "-d", "classes"));
    command.addAll(List.of(options));
    Sources.of(resource)
        .selectFiles("")
        .writeTo(directory.resolve("src"))
        .forEach(file -> command.add(file.toString()));
    assertThat(Executables.runCommand(directory, command)).isEmpty();
    return directory.resolve("classes");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void javac_withLombokAndMapStruct_generatesWorkingWrapper(boolean lombokFirst) throws Exception {
    String otherProcessors = Toolchain.findClassPathEntries("lombok|mapstruct");
    String path =
        String.join(
            File.pathSeparator,
            lombokFirst
                ? List.of(otherProcessors, Toolchain.getProcessorPath())
                : List.of(Toolchain.getProcessorPath(), otherProcessors));
    Toolchain.runCheck(
        runJavac(
            JAVAC,
            "toolchains/lombok.txt",
            // Lombok calls sun.misc.Unsafe, for which the JVM would print a warning.
            "-J--sun-misc-unsafe-memory-access=allow",
            "-cp",
            Toolchain.getUserClassPath() + File.pathSeparator + otherProcessors,
            "-processorpath",
            path));
  }

  @Test
  void javac_moduleWithoutJavaCompiler_generatesWorkingWrapper() throws Exception {
    Files.writeString(
        directory.resolve("module-info.java"),
        "module shop { requires transitive dev.repeatlimit; requires dev.repeatlimit.runtime; exports shop; }");
    Files.writeString(
        directory.resolve("Job.java"),
        """
        package shop;
        public class Job {
          public Job() {}
          @dev.repeatlimit.RepeatExecuteLimit(keys = "#id", durationTime = 9, onDuplicate = dev.repeatlimit.OnDuplicate.SKIP)
          public void run(int id) { System.out.print("ran " + id); }
          public static void main(String[] arguments) {
            Job job = JobIdempotent.wrap(new Job(), dev.repeatlimit.runtime.Idempotency.create(dev.repeatlimit.runtime.memory.InMemoryStore.create()));
            job.run(1);
            job.run(1);
          }
        }
        """);
    String modules =
        Toolchain.findClassPathEntries(
            "/(annotations|runtime)/target|caffeine|slf4j-api|objenesis|jspecify");
    assertThat(modules)
        .as("run this from mvn verify, which packages the modules")
        .doesNotContain("target/classes");
    Executables.runCommand(
        directory,
        List.of(
            JAVAC,
            "-Xlint:all,-requires-automatic,-requires-transitive-automatic",
            "-Werror",
            "-p",
            modules,
            "-processorpath",
            Toolchain.getProcessorPath(),
            "-d",
            "out",
            "module-info.java",
            "Job.java"));
    String output =
        Executables.runCommand(
            directory,
            List.of(
                Executables.findJdkTool("java"),
                "-p",
                modules + File.pathSeparator + "out",
                "-m",
                "shop/shop.Job"));
    assertThat(output).containsOnlyOnce("ran 1");
    assertThat(directory.resolve("out/shop/JobIdempotent.java"))
        .content()
        .doesNotContain("@Generated");
  }

  @Test
  void wrapper_compiledWithSpringAop_runsWithoutIt() throws Exception {
    String springAop = Toolchain.findClassPathEntries("spring-aop");
    assertThat(springAop).isNotEmpty();
    Path classes =
        runJavac(
            JAVAC,
            "toolchains/spring-aop.txt",
            "-cp",
            Toolchain.getUserClassPath() + File.pathSeparator + springAop,
            "-processorpath",
            Toolchain.getProcessorPath());

    String output =
        Executables.runCommand(
            directory,
            List.of(
                Executables.findJdkTool("java"),
                "-cp",
                classes + File.pathSeparator + Toolchain.getUserClassPath(),
                "Mailer"));

    assertThat(output).containsOnlyOnce("sent 1");
  }

  @Test
  @Tag("slow")
  void gradle_unrelatedEdit_skipsGenerationButChecksBodies() throws Exception {
    Files.writeString(directory.resolve("settings.gradle"), "rootProject.name = 'shop'");
    Files.writeString(
        directory.resolve("build.gradle"),
        """
        plugins { id 'java' }
        dependencies {
          implementation files('%s'.split(':'))
          annotationProcessor files('%s'.split(':'))
        }
        """
            .formatted(Toolchain.getUserClassPath(), Toolchain.getProcessorPath()));
    Path sources = directory.resolve("src/main/java");
    Sources.of("shapes/shop.txt").writeTo(sources);
    Files.writeString(sources.resolve("Unrelated.java"), "class Unrelated {}");
    List<String> gradle =
        List.of(
            Executables.findInstalled("gradle", "gradle"),
            "--offline",
            "--no-daemon",
            "--info",
            "-g",
            "home",
            "compileJava");
    Executables.runCommand(directory, gradle);
    Toolchain.runCheck(directory.resolve("build/classes/java/main"));
    Path generated =
        directory.resolve(
            "build/generated/sources/annotationProcessor/java/main/shop/OrderServiceIdempotent.java");
    java.nio.file.attribute.FileTime modifiedTime = Files.getLastModifiedTime(generated);

    Files.writeString(sources.resolve("Unrelated.java"), "class Unrelated { int edited; }");
    assertThat(Executables.runCommand(directory, gradle))
        .contains("Incremental compilation of 1 classes");
    assertThat(Files.getLastModifiedTime(generated)).isEqualTo(modifiedTime);

    Files.writeString(
        sources.resolve("Unrelated.java"),
        "abstract class Unrelated implements shop.OrderService { void again() throws Exception { create(null); } }");
    assertThatThrownBy(() -> Executables.runCommand(directory, gradle))
        .hasMessageContaining("this call to create() does not pass through the guard");
  }
}

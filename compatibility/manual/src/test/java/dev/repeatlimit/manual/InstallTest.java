package dev.repeatlimit.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs into an empty Maven repository, and builds the README's projects from that. */
class InstallTest {
  private static final MarkdownPage README = MarkdownPage.readReadme();
  private static final String EXPECTED_OUTPUT = "created\nThis request was already submitted.\n";
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        %s
        <groupId>example</groupId><artifactId>example</artifactId><version>1</version>
        %s
      </project>
      """;

  @TempDir static Path home;
  @TempDir Path project;

  @BeforeAll
  static void install() throws IOException {
    commitCopyOfCheckout();
    Executables.runCommand(
        cloneRepository("first"), List.of("scripts/install", getRepositoryOption()));
  }

  private static Path cloneRepository(String name) {
    Executables.runCommand(
        home, List.of("git", "clone", "-q", home.resolve("origin").toUri().toString(), name));
    return home.resolve(name);
  }

  /** Commits a copy of the checkout to a new repository, so that uncommitted changes are tested. */
  private static void commitCopyOfCheckout() throws IOException {
    Path copy = home.resolve("origin");
    for (String file :
        Executables.runCommand(
                Executables.getProjectRoot(),
                List.of("git", "ls-files", "-co", "--exclude-standard"))
            .lines()
            .toList()) {
      if (Files.exists(Executables.getProjectRoot().resolve(file))) {
        Files.createDirectories(copy.resolve(file).getParent());
        Files.copy(
            Executables.getProjectRoot().resolve(file),
            copy.resolve(file),
            StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
    Executables.runCommand(copy, List.of("git", "init", "-q"));
    Executables.runCommand(copy, List.of("git", "add", "-A"));
    Executables.runCommand(
        copy,
        List.of(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@invalid",
            "-c",
            "commit.gpgsign=false",
            "commit",
            "-qm",
            "All"));
  }

  private static String getRepositoryOption() {
    return "-Dmaven.repo.local=" + home.resolve("repository");
  }

  private static List<Path> listInstalledJars() throws IOException {
    try (Stream<Path> files = Files.walk(home.resolve("repository/dev/repeatlimit"))) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  @Test
  void install_twoClones_producesIdenticalAndCompleteJars() throws IOException {
    List<Path> jars = listInstalledJars();
    List<byte[]> firstBuildContents = new ArrayList<>();
    for (Path jar : jars) {
      firstBuildContents.add(Files.readAllBytes(jar));
    }

    Executables.runCommand(
        cloneRepository("second"), List.of("scripts/install", getRepositoryOption()));

    for (int i = 0; i < jars.size(); i++) {
      assertThat(Arrays.equals(Files.readAllBytes(jars.get(i)), firstBuildContents.get(i)))
          .as("%s is the same", jars.get(i))
          .isTrue();
    }
    assertThat(jars).filteredOn(jar -> jar.toString().endsWith("-sources.jar")).hasSize(4);
    assertThat(jars).filteredOn(jar -> jar.toString().endsWith("-javadoc.jar")).hasSize(4);
    assertThat(
            ModuleFinder.of(
                    jars.stream()
                        .filter(jar -> !jar.toString().matches(".*-(sources|javadoc).jar"))
                        .toArray(Path[]::new))
                .findAll())
        .map(module -> module.descriptor().name())
        .containsExactlyInAnyOrder(
            "dev.repeatlimit",
            "dev.repeatlimit.runtime",
            "dev.repeatlimit.processor",
            "dev.repeatlimit.spring");
  }

  @Test
  void readmeProject_mavenOrGradle_runsWithoutOptionalLibraries() throws IOException {
    writeProjectFile(
        "src/main/java/OrderService.java", README.findBlock("java", "interface OrderService"));
    writeProjectFile("src/main/java/Main.java", README.findBlock("java", "class Main"));
    writeProjectFile("pom.xml", POM.formatted("", README.findBlock("xml", "repeatlimit-runtime")));
    writeProjectFile("settings.gradle", "");
    writeProjectFile(
        "build.gradle",
        "plugins { id 'application' }\napplication { mainClass = 'Main' }\n"
            + README.findBlock("groovy", "annotationProcessor"));

    String classPath = buildWithMaven();

    assertThat(classPath).doesNotContain("redisson", "jackson", "reactor", "micrometer", "spring");
    assertThat(
            Executables.runCommand(
                project, List.of(Executables.findJdkTool("java"), "-cp", classPath, "Main")))
        .contains(EXPECTED_OUTPUT);
    // Offline, with the libraries that Maven has fetched.
    assertThat(
            Executables.runCommand(
                project,
                List.of(
                    Executables.findInstalled("gradle", "gradle"),
                    "--offline",
                    "--no-daemon",
                    "-q",
                    "-g",
                    "home",
                    getRepositoryOption(),
                    "run")))
        .contains(EXPECTED_OUTPUT);
  }

  @Test
  void springBootProject_starterAndRedisUrl_rejectsDuplicate() throws IOException {
    writeProjectFile(
        "src/main/java/shop/OrderService.java",
        "package shop;\n" + README.findBlock("java", "interface OrderService"));
    writeProjectFile(
        "src/main/java/shop/Shop.java",
        """
        package shop;

        @org.springframework.boot.autoconfigure.SpringBootApplication
        public class Shop {
          @org.springframework.stereotype.Service
          static class Orders implements OrderService {
            public String create(Order order) { return "created"; }
          }

          public static void main(String[] args) {
            try (var context = org.springframework.boot.SpringApplication.run(Shop.class, args)) {
              System.out.println(context.getBean(OrderService.class).create(new OrderService.Order(1, 42)));
            } catch (dev.repeatlimit.runtime.AlreadyDoneException duplicate) {
              System.out.println(duplicate.getMessage());
            }
          }
        }
        """);
    String version = org.springframework.boot.SpringBootVersion.getVersion();
    writeProjectFile(
        "pom.xml",
        POM.formatted(
            "<parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId><version>"
                + version
                + "</version></parent>",
            README
                .findBlock("xml", "repeatlimit-runtime")
                .replaceFirst(
                    "(?s)<dependency>.*</dependency>",
                    README.findBlock("xml", "repeatlimit-spring-boot-starter"))));

    try (RedisServer redis = RedisServer.start()) {
      List<String> shop =
          List.of(
              Executables.findJdkTool("java"),
              "-cp",
              buildWithMaven(),
              "shop.Shop",
              "--spring.data.redis.url=" + redis.getUrl());

      assertThat(Executables.runCommand(project, shop)).contains("\ncreated\n");
      assertThat(Executables.runCommand(project, shop))
          .contains("\nThis request was already submitted.\n")
          .doesNotContain("\ncreated\n");
    }
  }

  private void writeProjectFile(String file, String text) throws IOException {
    Files.createDirectories(project.resolve(file).getParent());
    Files.writeString(project.resolve(file), text);
  }

  /** Returns the project's class path. */
  private String buildWithMaven() throws IOException {
    Executables.runCommand(
        project,
        List.of(
            "mvn",
            "-B",
            "-q",
            getRepositoryOption(),
            "compile",
            "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
            "-Dmdep.outputFile=classpath"));
    return "target/classes" + File.pathSeparator + Files.readString(project.resolve("classpath"));
  }
}

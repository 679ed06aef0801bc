package dev.repeatlimit.spring;

import static dev.repeatlimit.spring.TestApplications.assertGuarded;
import static dev.repeatlimit.spring.TestApplications.createInMemory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.spring.aot.GuardHintsProcessor;
import dev.repeatlimit.spring.bean.GuardingPostProcessor;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.Mockito;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.aot.BeanFactoryInitializationCode;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.io.UrlResource;

/** Types from other jars, and beans that cannot be guarded. */
class StartUpTest {
  private static final String DESK =
      "public interface Desk extends java.util.function.IntConsumer { @dev.repeatlimit.RepeatExecuteLimit(keys = \"#p0\", durationTime = 60) void accept(int id); }";
  @TempDir Path directory;

  private Path buildJar(String name, String source, String processing) throws IOException {
    Path file = Files.writeString(directory.resolve(name + ".java"), "package lib; " + source);
    Path jar = directory.resolve(name + ".jar");
    String classPath =
        System.getProperty("java.class.path") + File.pathSeparator + directory.resolve("Desk.jar");
    assertThat(
            runTool(
                "javac",
                processing,
                "-cp",
                classPath,
                "-d",
                directory.resolve(name).toString(),
                file.toString()))
        .isZero();
    assertThat(runTool("jar", "cf", jar.toString(), "-C", directory.resolve(name).toString(), "."))
        .isZero();
    return jar;
  }

  private static int runTool(String name, String... arguments) {
    return java.util.spi.ToolProvider.findFirst(name)
        .orElseThrow()
        .run(System.out, System.err, arguments);
  }

  private Class<?> loadBoothClass(boolean deskProcessed, boolean boothProcessed, String roles)
      throws Exception {
    URL[] jars = {
      buildJar("Desk", DESK, deskProcessed ? "-proc:full" : "-proc:none").toUri().toURL(),
      buildJar(
              "Booth",
              "public class Booth implements Desk"
                  + roles
                  + " { public void accept(int id) {} public void run() {} }",
              boothProcessed ? "-proc:full" : "-proc:none")
          .toUri()
          .toURL()
    };
    return new URLClassLoader(jars, getClass().getClassLoader()).loadClass("lib.Booth");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void bean_fromOtherJar_isGuarded(boolean deskProcessed, boolean boothProcessed) throws Exception {
    createInMemory()
        .withBean("booth", loadBoothClass(deskProcessed, boothProcessed, ""))
        .run(context -> assertGuarded(() -> context.getBean("booth", IntConsumer.class).accept(1)));
  }

  @ParameterizedTest
  @org.junit.jupiter.params.provider.ValueSource(booleans = {true, false})
  void startUp_wrapperNotGenerated_fails(boolean lazy) throws Exception {
    RootBeanDefinition booth = new RootBeanDefinition(loadBoothClass(false, false, ""));
    booth.setLazyInit(lazy);
    createInMemory()
        .withInitializer(
            context -> ((BeanDefinitionRegistry) context).registerBeanDefinition("booth", booth))
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll(
                    "Bean 'booth'",
                    "lib.BoothIdempotent was not generated",
                    "repeatlimit-processor on the annotation processor path"));
  }

  @Test
  void startUp_onlyInterfaceWrapperGenerated_keepsClassAndOtherInterfaces() throws Exception {
    Class<?> boothClass = loadBoothClass(true, false, ", Runnable");
    createInMemory()
        .withBean("booth", boothClass)
        .run(context -> {
          assertThat(context.getBean("booth"))
              .isInstanceOf(boothClass)
              .isInstanceOf(Runnable.class);
          assertGuarded(() -> context.getBean("booth", IntConsumer.class).accept(1));
        });
  }

  static class TooEarly {
    @Bean
    static PriorityProcessor early(WiringTest.Orders orders) {
      return new PriorityProcessor();
    }
  }

  static class PriorityProcessor implements BeanPostProcessor, PriorityOrdered {
    @Override
    public int getOrder() {
      return 0;
    }
  }

  @Test
  void startUp_beanCreatedTooEarly_fails() {
    createInMemory(TooEarly.class, WiringTest.WebOrders.class)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining("created before beans could be guarded"));
  }

  @Test
  void aot_guardedBeans_registersHints() {
    GenericApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(WiringTest.WebOrders.class);
    context.registerBean(WebTest.Shop.class);
    GenerationContext generation = Mockito.mock(GenerationContext.class);
    RuntimeHints registered = new RuntimeHints();
    Mockito.when(generation.getRuntimeHints()).thenReturn(registered);
    AotServices.factories().load(BeanFactoryInitializationAotProcessor.class).stream()
        .filter(GuardHintsProcessor.class::isInstance)
        .forEach(hints ->
            hints
                .processAheadOfTime(context.getBeanFactory())
                .applyTo(generation, Mockito.mock(BeanFactoryInitializationCode.class)));
    assertThat(registered)
        .matches(
            RuntimeHintsPredicates.reflection()
                .onType(WiringTest_WebOrdersIdempotent.class)
                .withMemberCategory(MemberCategory.INVOKE_DECLARED_METHODS))
        .matches(RuntimeHintsPredicates.reflection().onType(WebTest.Receipt.class));
  }

  @Test
  void properties_packaged_haveMetadata() throws IOException {
    StringBuilder metadata = new StringBuilder();
    for (URL url :
        Collections.list(
            getClass()
                .getClassLoader()
                .getResources("META-INF/spring-configuration-metadata.json"))) {
      metadata.append(new UrlResource(url).getContentAsString(UTF_8));
    }
    assertThat(metadata)
        .contains("repeatlimit.jdbc.same-transaction", "How long a key stays locked");
  }

  static class CompiledAheadOfTime {
    @RepeatExecuteLimit(keys = {})
    void run() {}
  }

  @Test
  void aot_guardedBean_generatesBeanProxyClassFirstAsAtRunTime() {
    try (GenericApplicationContext context = new AnnotationConfigApplicationContext()) {
      context.registerBean(CompiledAheadOfTime.class);
      Class<?> proxyClass =
          new GuardingPostProcessor(context.getBeanFactory())
              .determineBeanType(CompiledAheadOfTime.class, "bean");
      assertThat(proxyClass).isAssignableTo(org.springframework.aop.framework.Advised.class);
      assertThat(proxyClass.getName()).endsWith("$$SpringCGLIB$$0");
    }
  }
}

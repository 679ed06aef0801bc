package dev.repeatlimit.processor;

import com.google.auto.service.AutoService;
import dev.repeatlimit.GenerateIdempotent;
import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.DiagnosticList;
import dev.repeatlimit.processor.diagnostic.DiagnosticReporter;
import dev.repeatlimit.processor.diagnostic.SourceLocation;
import dev.repeatlimit.processor.mirror.CompilerQuirks;
import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import dev.repeatlimit.processor.model.WrapperModel;
import dev.repeatlimit.processor.reader.ContainerWiring;
import dev.repeatlimit.processor.reader.WrapperReader;
import dev.repeatlimit.processor.selfinvocation.SelfInvocationCheck;
import dev.repeatlimit.processor.writer.WrapperWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import org.jspecify.annotations.Nullable;

/**
 * Generates the {@code *Idempotent} wrappers. It inspects every type, since a class that only
 * implements an annotated interface can also bypass the guard.
 */
@AutoService(Processor.class)
@SupportedAnnotationTypes("*")
@SuppressWarnings("NullAway.Init") // The compiler calls init first.
public final class RepeatLimitProcessor extends AbstractProcessor {
  /**
   * The types to process again in the next round, by name, since elements are valid for one round.
   */
  private final Set<TypeRef> pendingTypes = new LinkedHashSet<>();

  private final ContainerWiring containerWiring = new ContainerWiring();
  private final Set<String> sourceTypes = new HashSet<>();
  private @Nullable SelfInvocationCheck selfInvocationCheck;

  private record TypeRef(@Nullable String module, String name) {}

  /** Called by the compiler. */
  public RepeatLimitProcessor() {}

  @Override
  public SourceVersion getSupportedSourceVersion() {
    return SourceVersion.latestSupported();
  }

  @Override
  public synchronized void init(ProcessingEnvironment environment) {
    super.init(environment);
    ProcessingEnvironment javac = CompilerQuirks.unwrapJavacEnvironment(environment);
    selfInvocationCheck = javac == null ? null : SelfInvocationCheck.install(javac);
  }

  @Override
  public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
    Mirrors mirrors = new Mirrors(processingEnv);
    List<TypeElement> deferredTypes =
        pendingTypes.stream().map(this::findType).flatMap(Optional::stream).toList();
    pendingTypes.clear();
    List<TypeElement> newTypes = new ArrayList<>();
    collectTypes(round.getRootElements(), newTypes);
    newTypes.forEach(type -> sourceTypes.add(type.getQualifiedName().toString()));

    newTypes.forEach(containerWiring::registerProducers);
    DiagnosticReporter reporter =
        new DiagnosticReporter(
            processingEnv.getMessager(), sourceTypes, selfInvocationCheck == null);
    boolean isLastRound = round.processingOver();
    deferredTypes.forEach(type -> process(type, mirrors, reporter, isLastRound));
    for (TypeElement type : newTypes) {
      if (!isLastRound && mirrors.isGuarded(type) && CompilerQuirks.usesLombok(type, mirrors)) {
        defer(type);
      } else {
        process(type, mirrors, reporter, isLastRound);
      }
    }
    if (selfInvocationCheck != null
        && isLastRound
        && (reporter.hasErrors() || round.errorRaised())) {
      selfInvocationCheck.scanRegisteredTypes();
    }
    return false;
  }

  private static void collectTypes(
      Collection<? extends Element> elements, List<TypeElement> types) {
    for (TypeElement type : ElementFilter.typesIn(elements)) {
      types.add(type);
      collectTypes(type.getEnclosedElements(), types);
    }
  }

  private void process(
      TypeElement type, Mirrors mirrors, DiagnosticReporter reporter, boolean isLastRound) {
    if (!mirrors.isGuarded(type)
        && !Mirrors.hasAnnotation(type, GenerateIdempotent.class.getName())) {
      if (!isLastRound && mirrors.hasUnresolvedParent(type)) {
        defer(type);
      }
      return;
    }
    if (mirrors.isSubtype(type, RuntimeNames.WRAPPER.canonicalName())) {
      return;
    }
    DiagnosticList diagnostics = new DiagnosticList(type);
    MethodHierarchy hierarchy = new MethodHierarchy(type, mirrors);
    if (selfInvocationCheck != null) {
      selfInvocationCheck.registerType(type, hierarchy, mirrors);
    }
    WrapperModel wrapper =
        new WrapperReader(hierarchy, mirrors, diagnostics, selfInvocationCheck != null).read();
    containerWiring.check(diagnostics, mirrors);
    if (diagnostics.hasErrors() && !isLastRound) {
      defer(type);
      return;
    }
    if (wrapper != null && !diagnostics.hasErrors()) {
      writeWrapper(wrapper, mirrors, diagnostics);
    }
    reporter.report(diagnostics);
  }

  private void writeWrapper(WrapperModel wrapper, Mirrors mirrors, DiagnosticList diagnostics) {
    String source = new WrapperWriter(wrapper, mirrors).writeSource();
    String name = wrapper.name().canonicalName();
    try (Writer writer =
        processingEnv.getFiler().createSourceFile(name, wrapper.type()).openWriter()) {
      writer.write(source);
    } catch (IOException e) {
      diagnostics.add(
          SourceLocation.of(wrapper.type()),
          DiagnosticCode.CANNOT_WRITE,
          name,
          String.valueOf(e.getMessage()));
    }
  }

  private void defer(TypeElement type) {
    ModuleElement module = processingEnv.getElementUtils().getModuleOf(type);
    pendingTypes.add(
        new TypeRef(
            module == null || module.isUnnamed() ? null : module.getQualifiedName().toString(),
            type.getQualifiedName().toString()));
  }

  private Optional<TypeElement> findType(TypeRef ref) {
    Elements elements = processingEnv.getElementUtils();
    return Optional.ofNullable(
        ref.module() == null
            ? elements.getTypeElement(ref.name())
            : elements.getTypeElement(elements.getModuleElement(ref.module()), ref.name()));
  }

  /**
   * Claims the library's annotations and the {@code @Generated} on each wrapper, as {@code
   * -Xlint:processing} requires. The main processor supports {@code "*"}, so it could only claim
   * all annotations, which would hide them from other processors.
   */
  @AutoService(Processor.class)
  @SupportedAnnotationTypes({
    "dev.repeatlimit.RepeatExecuteLimit",
    "dev.repeatlimit.GenerateIdempotent",
    RuntimeNames.GENERATED_ANNOTATION
  })
  public static final class Claimer extends AbstractProcessor {
    /** Called by the compiler. */
    public Claimer() {}

    @Override
    public SourceVersion getSupportedSourceVersion() {
      return SourceVersion.latestSupported();
    }

    @Override
    @SuppressWarnings("DoNotClaimAnnotations")
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
      return true;
    }
  }
}

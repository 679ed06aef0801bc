package dev.repeatlimit.processor.reader;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.DiagnosticList;
import dev.repeatlimit.processor.diagnostic.ValidationException;
import dev.repeatlimit.processor.expression.PathParser;
import dev.repeatlimit.processor.expression.PathResolver;
import dev.repeatlimit.processor.expression.ResolvedExpression;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.model.WrapperModel;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.AnnotationValue;
import org.jspecify.annotations.Nullable;

/** Reads the key paths and the fingerprint paths of one annotation. */
final class KeyPartReader {
  private final AnnotationAttributes attributes;
  private final PathResolver resolver;
  private final PathResolver.Scope scope;
  private final KeyTypeValidator keyTypeValidator;
  private final Mirrors mirrors;
  private final DiagnosticList diagnostics;

  KeyPartReader(
      AnnotationAttributes attributes,
      PathResolver resolver,
      PathResolver.Scope scope,
      KeyTypeValidator keyTypeValidator,
      Mirrors mirrors,
      DiagnosticList diagnostics) {
    this.attributes = attributes;
    this.resolver = resolver;
    this.scope = scope;
    this.keyTypeValidator = keyTypeValidator;
    this.mirrors = mirrors;
    this.diagnostics = diagnostics;
  }

  List<WrapperModel.Part> readParts(String attribute) {
    List<WrapperModel.Part> parts = new ArrayList<>();
    for (AnnotationValue value : attributes.getValues(attribute)) {
      String path = (String) value.getValue();
      diagnostics
          .check(attributes.locateValue(value).withExpression(path), () -> readPart(path))
          .ifPresent(parts::add);
    }
    return List.copyOf(parts);
  }

  private WrapperModel.Part readPart(String path) {
    List<List<ResolvedExpression>> operands =
        PathParser.parseKey(path).stream()
            .map(operand ->
                operand.alternatives().stream().map(atom -> resolver.resolve(atom, scope)).toList())
            .toList();
    boolean hasObjects = false;
    for (ResolvedExpression value : operands.stream().flatMap(List::stream).toList()) {
      if (value instanceof ResolvedExpression.Chain chain) {
        String name = chain.describe(scope.names());
        hasObjects |= keyTypeValidator.check(chain.type(), name);
        if (operands.size() > 1
            && mirrors.getBounds(chain.type()).stream()
                .noneMatch(bound -> KeyTypeValidator.isSimple(bound, mirrors))) {
          throw new ValidationException(
              DiagnosticCode.CONCATENATED_OBJECT, name, Mirrors.describe(chain.type()));
        }
      }
    }
    return new WrapperModel.Part(path.strip(), operands, hasObjects);
  }

  @Nullable List<WrapperModel.Part> readFingerprint(OnDuplicate onDuplicate) {
    if (attributes.isExplicit("fingerprint")) {
      return attributes.getValues("fingerprint").isEmpty() ? null : readParts("fingerprint");
    } else if (onDuplicate != OnDuplicate.REPLAY) {
      return null;
    }
    List<WrapperModel.Part> parts = new ArrayList<>();
    for (String name : scope.names()) {
      diagnostics
          .check(attributes.locateAttribute("onDuplicate"), () -> readArgument(name))
          .ifPresent(parts::add);
    }
    return List.copyOf(parts);
  }

  private WrapperModel.Part readArgument(String name) {
    try {
      return readPart("#" + name);
    } catch (ValidationException failure) {
      throw new ValidationException(
          DiagnosticCode.UNSTABLE_FINGERPRINT, failure.getText().split("\\. ", 2)[0]);
    }
  }
}

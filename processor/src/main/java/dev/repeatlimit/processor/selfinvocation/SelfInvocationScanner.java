package dev.repeatlimit.processor.selfinvocation;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.YieldTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.DiagnosticReporter;
import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Name;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;
import org.jspecify.annotations.Nullable;

/** Finds self-invocations of guarded methods in one class, and escapes of {@code this}. */
final class SelfInvocationScanner extends TreePathScanner<@Nullable Void, @Nullable Void> {
  private record EnclosingClass(TypeElement type, Set<String> guarded) {}

  private final Trees trees;
  private final Mirrors mirrors;
  private final Function<TypeElement, Set<String>> guardedMethodLookup;
  private final Deque<EnclosingClass> classes = new ArrayDeque<>();

  SelfInvocationScanner(
      Trees trees, Mirrors mirrors, Function<TypeElement, Set<String>> guardedMethodLookup) {
    this.trees = trees;
    this.mirrors = mirrors;
    this.guardedMethodLookup = guardedMethodLookup;
  }

  /** Returns an identifier of {@code method} that is stable across processing rounds. */
  static String getMethodId(ExecutableElement method, Mirrors mirrors) {
    return Mirrors.getOwner(method).getQualifiedName()
        + "#"
        + method.getSimpleName()
        + method.getParameters().stream()
            .map(parameter -> mirrors.getErasedName(parameter.asType()))
            .collect(Collectors.joining(",", "(", ")"));
  }

  @Override
  public @Nullable Void visitClass(ClassTree tree, @Nullable Void unused) {
    if (!(trees.getElement(getCurrentPath()) instanceof TypeElement type)) {
      return null;
    }
    // Annotation processing does not visit local or anonymous classes.
    boolean isLocal =
        Stream.<Element>iterate(type, Objects::nonNull, Element::getEnclosingElement)
            .anyMatch(each ->
                each instanceof TypeElement outer
                    && (outer.getNestingKind() == NestingKind.LOCAL
                        || outer.getNestingKind() == NestingKind.ANONYMOUS));
    if (isLocal) {
      type.getEnclosedElements().stream()
          .filter(Mirrors::isAnnotated)
          .forEach(method -> report(trees.getTree(method), DiagnosticCode.LOCAL_CLASS));
    }
    classes.push(new EnclosingClass(type, guardedMethodLookup.apply(type)));
    super.visitClass(tree, null);
    classes.pop();
    return null;
  }

  @Override
  public @Nullable Void visitMethodInvocation(MethodInvocationTree tree, @Nullable Void unused) {
    ExpressionTree select = tree.getMethodSelect();
    switch (select) {
      case IdentifierTree name -> checkCall(getChildPath(select), name.getName(), null);
      case MemberSelectTree member ->
          checkCall(getChildPath(select), member.getIdentifier(), member.getExpression());
      default -> {}
    }
    return super.visitMethodInvocation(tree, null);
  }

  @Override
  public @Nullable Void visitMemberReference(MemberReferenceTree tree, @Nullable Void unused) {
    checkCall(getCurrentPath(), tree.getName(), tree.getQualifierExpression());
    return super.visitMemberReference(tree, null);
  }

  @Override
  public @Nullable Void visitIdentifier(IdentifierTree tree, @Nullable Void unused) {
    checkEscape(tree.getName());
    return null;
  }

  @Override
  public @Nullable Void visitMemberSelect(MemberSelectTree tree, @Nullable Void unused) {
    checkEscape(tree.getIdentifier());
    return super.visitMemberSelect(tree, null);
  }

  private void checkCall(TreePath callee, Name name, @Nullable ExpressionTree receiver) {
    ExpressionTree unparenthesized = receiver;
    while (unparenthesized instanceof ParenthesizedTree inner) {
      unparenthesized = inner.getExpression();
    }
    String keyword =
        switch (unparenthesized) {
          case null -> "this";
          case IdentifierTree id -> id.getName().toString();
          case MemberSelectTree select -> select.getIdentifier().toString();
          default -> "";
        };
    if (!(keyword.equals("this") || keyword.equals("super"))
        || !isGuardedName(name)
        || !(trees.getElement(callee) instanceof ExecutableElement method)) {
      return;
    }
    TypeMirror qualifier =
        unparenthesized instanceof MemberSelectTree
            ? trees.getTypeMirror(new TreePath(callee, unparenthesized))
            : null;
    TypeElement owner =
        qualifier != null && qualifier.getKind() == TypeKind.DECLARED
            ? Mirrors.asTypeElement(qualifier)
            : Mirrors.getOwner(method);
    boolean guarded =
        classes.stream()
            .filter(each -> mirrors.getHierarchy(each.type()).contains(owner))
            .findFirst()
            .filter(each -> each.guarded().contains(getMethodId(method, mirrors)))
            .isPresent();
    if (guarded && !(keyword.equals("super") && isInsideOverrideOf(method))) {
      reportBypass(callee.getLeaf(), DiagnosticCode.SELF_INVOCATION, name + "()");
    }
  }

  private boolean isGuardedName(Name name) {
    String idFragment = "#" + name + "(";
    for (EnclosingClass each : classes) {
      for (String id : each.guarded()) {
        if (id.contains(idFragment)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean isInsideOverrideOf(ExecutableElement method) {
    return getEnclosingDeclarations()
        .anyMatch(each ->
            each instanceof ExecutableElement enclosing
                && mirrors.elements.overrides(enclosing, method, Mirrors.getOwner(enclosing)));
  }

  private void checkEscape(Name name) {
    if (!name.contentEquals("this")
        || classes.stream().allMatch(each -> each.guarded().isEmpty())) {
      return;
    }
    Tree parent = getCurrentPath().getParentPath().getLeaf();
    if (parent instanceof MemberSelectTree
        || (parent instanceof MethodInvocationTree call
            && call.getMethodSelect().equals(getCurrentPath().getLeaf()))
        || !(trees.getElement(getCurrentPath()) instanceof VariableElement self)) {
      return;
    }
    TypeMirror target = findTargetType(getCurrentPath());
    if (target == null
        || self.asType().getKind() != TypeKind.DECLARED
        || mirrors.types.erasure(target).getKind() != TypeKind.DECLARED) {
      return;
    }
    TypeMirror erased = mirrors.types.erasure(target);
    Set<String> guarded = guardedMethodLookup.apply(Mirrors.asTypeElement(self.asType()));
    // An event bus takes any object, and finds its methods by reflection.
    boolean isRegistered =
        !guarded.isEmpty()
            && Mirrors.getQualifiedName(erased).equals("java.lang.Object")
            && parent instanceof MethodInvocationTree call
            && call.getMethodSelect().toString().matches("(?s)(.*\\.)?(register|subscribe)");
    if (isRegistered
        || mirrors.getHierarchy(Mirrors.asTypeElement(erased)).stream()
            .anyMatch(owner ->
                guarded.stream().anyMatch(id -> id.startsWith(owner.getQualifiedName() + "#")))) {
      reportBypass(
          getCurrentPath().getLeaf(), DiagnosticCode.THIS_ESCAPES, Mirrors.describe(erased));
    }
  }

  /** Returns the type that {@code expression} is passed, assigned or returned as, or null. */
  private @Nullable TypeMirror findTargetType(TreePath expression) {
    TreePath path = expression.getParentPath();
    Tree parent = path.getLeaf();
    Tree leaf = expression.getLeaf();
    return switch (parent) {
      case ParenthesizedTree _, ConditionalExpressionTree _ -> findTargetType(path);
      case MethodInvocationTree call ->
          findParameterType(
              new TreePath(path, call.getMethodSelect()), call.getArguments().indexOf(leaf));
      case NewClassTree creation -> findParameterType(path, creation.getArguments().indexOf(leaf));
      case AssignmentTree _, VariableTree _, TypeCastTree _ -> trees.getTypeMirror(path);
      case NewArrayTree _ ->
          trees.getTypeMirror(path) instanceof ArrayType array ? array.getComponentType() : null;
      case ReturnTree _, LambdaExpressionTree _ -> findReturnType(path);
      case YieldTree _, CaseTree _ -> trees.getTypeMirror(expression);
      default -> null;
    };
  }

  private @Nullable TypeMirror findParameterType(TreePath callee, int argumentIndex) {
    if (argumentIndex < 0
        || !(trees.getElement(callee) instanceof ExecutableElement method)
        || method.getParameters().isEmpty()
        || mirrors.isSubtype(Mirrors.getOwner(method), RuntimeNames.WRAPPER.canonicalName())) {
      return null;
    }
    TypeMirror type = trees.getTypeMirror(callee);
    // A constructor's tree has the type of the new object, not the constructor's.
    TypeMirror signature =
        switch (type) {
          case ExecutableType executable -> executable;
          case DeclaredType created when created.getKind() == TypeKind.DECLARED ->
              mirrors.types.asMemberOf(created, method);
          case null, default -> method.asType();
        };
    List<? extends TypeMirror> parameters = ((ExecutableType) signature).getParameterTypes();
    TypeMirror parameter = parameters.get(Math.min(argumentIndex, parameters.size() - 1));
    return parameter instanceof ArrayType varargs ? varargs.getComponentType() : parameter;
  }

  private @Nullable TypeMirror findReturnType(TreePath start) {
    for (TreePath path = start; path != null; path = path.getParentPath()) {
      switch (path.getLeaf()) {
        case MethodTree _ -> {
          return trees.getElement(path) instanceof ExecutableElement method
              ? method.getReturnType()
              : null;
        }
        case LambdaExpressionTree _ -> {
          return findLambdaReturnType(path);
        }
        default -> {}
      }
    }
    return null;
  }

  private @Nullable TypeMirror findLambdaReturnType(TreePath lambda) {
    if (!(trees.getTypeMirror(lambda) instanceof DeclaredType function)
        || function.getKind() != TypeKind.DECLARED) {
      return null;
    }
    return new MethodHierarchy(Mirrors.asTypeElement(function), mirrors)
        .methods.stream()
            .filter(member -> Mirrors.hasModifier(member.element(), Modifier.ABSTRACT))
            .map(member -> mirrors.getMemberType(function, member.element()))
            .findFirst()
            .orElse(null);
  }

  /** Returns the variables, methods and classes that enclose the current tree. */
  private Stream<Element> getEnclosingDeclarations() {
    return Stream.iterate(getCurrentPath(), Objects::nonNull, TreePath::getParentPath)
        .filter(path ->
            path.getLeaf() instanceof VariableTree
                || path.getLeaf() instanceof MethodTree
                || path.getLeaf() instanceof ClassTree)
        .map(trees::getElement);
  }

  private void reportBypass(Tree tree, DiagnosticCode code, String subject) {
    if (getEnclosingDeclarations().noneMatch(Mirrors::allowsBypass)) {
      report(tree, code, subject, Mirrors.BYPASS_WARNING);
    }
  }

  private void report(Tree tree, DiagnosticCode code, Object... arguments) {
    String text = code.format(arguments);
    trees.printMessage(
        Diagnostic.Kind.ERROR,
        DiagnosticReporter.PREFIX + text + DiagnosticReporter.getTerminator(text),
        tree,
        getCurrentPath().getCompilationUnit());
  }

  private TreePath getChildPath(Tree tree) {
    return new TreePath(getCurrentPath(), tree);
  }
}

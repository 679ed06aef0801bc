package dev.repeatlimit.processor.mirror;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;

/** Finds how generated code can read a property or call a method of a type. */
public final class Accessors {
  private final Mirrors mirrors;
  private final PackageElement fromPackage;

  public Accessors(Mirrors mirrors, PackageElement fromPackage) {
    this.mirrors = mirrors;
    this.fromPackage = fromPackage;
  }

  /**
   * Finds the getter, fluent accessor or field for {@code name}, in that order, and prefers an
   * accessible one.
   */
  public Optional<Element> findProperty(TypeElement type, String name, boolean isStatic) {
    String capitalizedName =
        Character.toString(Character.toUpperCase(name.codePointAt(0)))
            + name.substring(name.offsetByCodePoints(0, 1));
    List<String> getters =
        List.of("get" + capitalizedName, "is" + capitalizedName, "get" + name, name);
    List<Element> candidates = new ArrayList<>();
    List<Element> members = findReadableMembers(type, isStatic);
    // A record's component accessor takes precedence over a getter.
    for (String getter :
        type.getKind() == ElementKind.RECORD
            ? List.of(name, getters.getFirst(), getters.get(1))
            : getters) {
      members.stream()
          .filter(member ->
              member instanceof ExecutableElement && member.getSimpleName().contentEquals(getter))
          .forEach(candidates::add);
    }
    members.stream()
        .filter(member ->
            member instanceof VariableElement && member.getSimpleName().contentEquals(name))
        .forEach(candidates::add);
    return preferAccessible(candidates);
  }

  public Optional<Element> findMethod(TypeElement type, String name, boolean isStatic) {
    return preferAccessible(
        findReadableMembers(type, isStatic).stream()
            .filter(member ->
                member instanceof ExecutableElement && member.getSimpleName().contentEquals(name))
            .toList());
  }

  public boolean isAccessible(Element element) {
    return mirrors.isAccessible(element, fromPackage);
  }

  /** Lists the accessible members of {@code type} as a path spells them, for suggestions. */
  public List<String> listMemberNames(TypeElement type, boolean isStatic, boolean asCalls) {
    return findReadableMembers(type, isStatic).stream()
        .filter(this::isAccessible)
        .filter(member -> !asCalls || member instanceof ExecutableElement)
        .map(member -> member.getSimpleName().toString())
        .filter(name -> !Set.of("hashCode", "toString", "getClass").contains(name))
        .map(name -> asCalls ? name + "()" : toPropertyName(name))
        .toList();
  }

  public static String toPropertyName(String accessor) {
    String name = accessor.replaceFirst("^(get|is)(?=\\p{Lu})", "");
    return name.equals(accessor) ? name : Character.toLowerCase(name.charAt(0)) + name.substring(1);
  }

  private Optional<Element> preferAccessible(List<Element> candidates) {
    return candidates.stream()
        .filter(this::isAccessible)
        .findFirst()
        .or(() -> candidates.stream().findFirst());
  }

  /** Returns the fields and the non-void methods without parameters, overriding members first. */
  private List<Element> findReadableMembers(TypeElement type, boolean isStatic) {
    List<Element> members = new ArrayList<>();
    List<TypeElement> owners = new ArrayList<>(mirrors.getHierarchy(type));
    owners.sort(Comparator.comparingInt(owner -> -mirrors.getHierarchy(owner).size()));
    for (TypeElement owner : owners) {
      for (Element member : owner.getEnclosedElements()) {
        boolean hasValue =
            member.getKind().isField()
                || (member.getKind() == ElementKind.METHOD
                    && ((ExecutableElement) member).getParameters().isEmpty()
                    && ((ExecutableElement) member).getReturnType().getKind() != TypeKind.VOID);
        if (hasValue && Mirrors.hasModifier(member, Modifier.STATIC) == isStatic) {
          members.add(member);
        }
      }
    }
    return members;
  }
}

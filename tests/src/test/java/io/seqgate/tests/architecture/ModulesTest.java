package io.seqgate.tests.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The permitted dependencies. ArchUnit fails a rule whose subject matches no class, and every
 * package that is named here is the subject of some rule, so a renamed package fails a test.
 */
class ModulesTest {
  private static final String PGWIRE = "io.seqgate.pgwire..";
  private static final String PGWIRE_BACKEND = "io.seqgate.pgwire.backend";
  private static final String SQL = "io.seqgate.sql..";
  private static final String STORE = "io.seqgate.store..";
  private static final String STORE_API = "io.seqgate.store.api";
  private static final String STATE_MACHINE = "io.seqgate.store.statemachine";
  private static final String GATEWAY = "io.seqgate.gateway..";
  private static final String CLIENT = "io.seqgate.client..";

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.seqgate");

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.seqgate.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void protocolUsesNoOtherModule() {
    forbidDependency(PGWIRE, matchProductExcept(PGWIRE));
  }

  @Test
  void sqlUsesOnlyInterfacesOfStoreAndProtocol() {
    forbidDependency(SQL, matchProductExcept(SQL, STORE_API, PGWIRE_BACKEND));
    forbidDependency(SQL, resideInAnyPackage("io.netty..", "org.apache.ratis..", "org.lmdbjava.."));
  }

  @Test
  void storeUsesNeitherSqlNorProtocol() {
    forbidDependency(
        STORE,
        matchProductExcept(STORE).or(resideInAnyPackage("org.antlr..", "io.netty..", "java.sql")));
  }

  @Test
  void interfacePackagesUseOnlyJdk() {
    for (String name : List.of(STORE_API, PGWIRE_BACKEND)) {
      forbidDependency(name, resideOutsideOfPackages(name, "java..", "org.jspecify.."));
    }
  }

  @Test
  void storePackagesUseOnlyEarlierOnes() {
    assertLayerOrder(
        "io.seqgate.store",
        "api codec spi state statemachine rpc lease block forwarding leader transaction node"
            + " storage transport ratis membership recovery");
  }

  @Test
  void queryEnginePackagesUseOnlyEarlierOnes() {
    assertLayerOrder("io.seqgate.sql", "error type ast parser spi execution planner analyzer");
  }

  @Test
  void stateMachineUsesNoIoClockOrThreads() {
    forbidDependency(
        STATE_MACHINE, resideInAnyPackage("java.nio.file..", "java.net..", "io.seqgate.store.spi"));
    forbidDependency(
        STATE_MACHINE,
        resideInAPackage("java.util.concurrent..").and(not(equivalentTo(TimeUnit.class))));
    forbidDependency(STATE_MACHINE, resideInAnyPackage("org.apache.ratis..", "org.lmdbjava.."));
    noClasses()
        .that()
        .resideInAPackage(STATE_MACHINE)
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, Clock.class)
        .check(PRODUCT);
  }

  @Test
  void gatewayUsesNeitherRatisNorLmdb() {
    forbidDependency(GATEWAY, resideInAnyPackage("org.apache.ratis..", "org.lmdbjava..", CLIENT));
  }

  @Test
  void clientUsesOnlyJdbcAndHibernate() {
    forbidDependency(
        CLIENT,
        resideOutsideOfPackages(
            CLIENT, "java..", "javax.sql", "org.jspecify..", "org.hibernate..", "jakarta.."));
  }

  @Test
  void noPackageHasGenericName() {
    classes().should().resideOutsideOfPackages("..util..", "..common..", "..impl..").check(PRODUCT);
  }

  /** Asserts that each named subpackage of {@code parent} uses only those that precede it. */
  private static void assertLayerOrder(String parent, String spaceSeparatedNames) {
    String[] layers =
        Stream.of(spaceSeparatedNames.split(" "))
            .map(name -> parent + "." + name + "..")
            .toArray(String[]::new);
    for (int i = 0; i < layers.length; i++) {
      forbidDependency(layers[i], matchProductExcept(Arrays.copyOf(layers, i + 1)));
    }
  }

  private static DescribedPredicate<JavaClass> matchProductExcept(String... packages) {
    return resideInAPackage("io.seqgate..").and(resideOutsideOfPackages(packages));
  }

  private static void forbidDependency(String sourcePackage, DescribedPredicate<JavaClass> target) {
    noClasses()
        .that()
        .resideInAPackage(sourcePackage)
        .should()
        .dependOnClassesThat(target)
        .check(PRODUCT);
  }
}

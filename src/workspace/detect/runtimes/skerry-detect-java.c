#include "workspace/detect/runtimes/skerry-detectors.h"

#define POM "pom.xml"
#define GRADLE_WRAPPER "gradle/wrapper/gradle-wrapper.properties"
#define MAVEN_WRAPPER ".mvn/wrapper/maven-wrapper.properties"

/* Where a POM says which Java its code is written for. */
static const char *const level_elements[] = {
  "project/properties/maven.compiler.release",
  "project/properties/maven.compiler.target",
  "project/properties/maven.compiler.source",
  "project/build/plugins/plugin/configuration/release",
  "project/build/plugins/plugin/configuration/source",
  "project/build/pluginManagement/plugins/plugin/configuration/release",
  "project/build/pluginManagement/plugins/plugin/configuration/source",
};

/* The JDKs on which Gradle runs, from its compatibility matrix. The first row that has its version counts. */
static const struct
{
  const char *gradle;
  const char *java;
} gradle_jdks[] = {
  { "<5", "8" }, { "<7.3", "8 - 11" }, { "<8.5", "8 - 17" }, { "<9", "8 - 24" }, { "*", ">=17" },
};

/* “1.8” and “1_8” are 8. It gives 0 for what is no number. */
static guint64
parse_level (const char *text)
{
  g_autofree char *number = skerry_dup_match ("\\A(?:1[._])?(\\d{1,2})\\b", text);

  return g_ascii_strtoull (number ?: "0", NULL, 10);
}

/* The first release with long-term support that compiles it. A newer one would too, but build plug-ins such as Lombok
 * and JaCoCo fail on a JDK that is newer than they are. */
static void
request_level (SkerryDetection *detection, guint64 level, const char *name)
{
  g_autofree char *later = g_strdup_printf ("%" G_GUINT64_FORMAT, level);
  const char *range = level <= 8 ? "8" : level <= 11 ? "11" : level <= 17 ? "17" : level <= 21 ? "21" : later;

  if (level > 0)
    skerry_detection_request (detection, "java", SKERRY_REQUEST_MANIFEST, range, SKERRY_RANGE_NPM, name);
}

/* Libraries compile for Java 8 to reach more users, often with plug-ins that need a newer JDK. */
static void
request_compiler_level (SkerryDetection *detection, guint64 level, const char *name)
{
  if (level == 8)
    skerry_detection_request_minimum (detection, "java", SKERRY_REQUEST_MANIFEST, "8", name);
  else
    request_level (detection, level, name);
}

static guint64
read_pom_level (SkerryDetection *detection, const char *element)
{
  g_auto (GStrv) values = skerry_detection_read_xml (detection, POM, element);
  g_autofree char *property = skerry_dup_match ("\\A\\$\\{([\\w.-]+)\\}", values[0]);

  if (property == NULL)
    return parse_level (values[0]);

  g_autofree char *definition = g_strconcat ("project/properties/", property, NULL);
  g_auto (GStrv) defined = skerry_detection_read_xml (detection, POM, definition);

  return parse_level (defined[0]);
}

static void
use_maven (SkerryDetection *detection)
{
  g_autofree char *maven = skerry_dup_match ("^distributionUrl.*/apache-maven-(\\d[\\d.]*\\d)",
                                             skerry_detection_read_text (detection, MAVEN_WRAPPER));
  guint64 level = 0;

  /* Spring Boot's. */
  request_level (detection, read_pom_level (detection, "project/properties/java.version"), POM);
  for (gsize i = 0; i < G_N_ELEMENTS (level_elements) && level == 0; i++)
    level = read_pom_level (detection, level_elements[i]);
  request_compiler_level (detection, level, POM);
  skerry_detection_request_minimum (detection, "maven", SKERRY_REQUEST_MANIFEST, maven, MAVEN_WRAPPER);

  /* Surefire fetches its runner only when there are test classes to run, so this selects them all, but no method. */
  skerry_detection_add_setup (detection, "mvn -B test '-Dtest=*Test*#none' -DfailIfNoTests=false "
                                         "-Dsurefire.failIfNoSpecifiedTests=false");
  skerry_detection_add_check (detection, "mvn -B test");
}

static void
request_gradle (SkerryDetection *detection)
{
  g_autofree char *version = skerry_dup_match ("^distributionUrl.*/gradle-(\\d[\\d.]*\\d)",
                                               skerry_detection_read_text (detection, GRADLE_WRAPPER));

  skerry_detection_need (detection, "gradle");
  skerry_detection_request (detection, "gradle", SKERRY_REQUEST_OWN_FILE, version, SKERRY_RANGE_NPM, GRADLE_WRAPPER);

  for (gsize i = 0; i < G_N_ELEMENTS (gradle_jdks); i++)
    {
      g_autoptr (SkerryVersionRange) range = skerry_version_range_parse (gradle_jdks[i].gradle, SKERRY_RANGE_NPM);

      /* Without a version, the sandbox gets the newest. */
      if (!skerry_version_range_has_series (range, version ?: ""))
        continue;
      skerry_detection_request (detection, "java", SKERRY_REQUEST_MANIFEST, gradle_jdks[i].java, SKERRY_RANGE_NPM,
                                version != NULL ? GRADLE_WRAPPER : skerry_detection_find (detection, "*.gradle*"));
      return;
    }
}

static void
read_gradle_script (SkerryDetection *detection, const char *name)
{
  const char *text = skerry_detection_read_text (detection, name);
  g_autofree char *toolchain =
      skerry_dup_match ("^[^/\\n]*(?:JavaLanguageVersion\\.of|jvmToolchain)[\\h(\"']+(\\d+)", text);
  g_autofree char *level = skerry_dup_match ("^[^/\\n]*(?:source|target)Compatibility[^\\d\\n]{1,40}([\\d._]+)", text);

  skerry_detection_request (detection, "java", SKERRY_REQUEST_MANIFEST, toolchain, SKERRY_RANGE_NPM, name);
  request_compiler_level (detection, parse_level (level), name);
}

static void
use_gradle (SkerryDetection *detection)
{
  /* `gradle init` puts the code in app or lib. */
  static const char *const scripts[] = { "build.gradle",         "build.gradle.kts", "app/build.gradle",
                                         "app/build.gradle.kts", "lib/build.gradle", "lib/build.gradle.kts" };

  request_gradle (detection);
  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    read_gradle_script (detection, scripts[i]);

  /* Nothing of an Android app builds without Android's SDK. */
  if (skerry_detection_has (detection, "app/src/main/AndroidManifest.xml"))
    return;
  skerry_detection_add_setup (detection, "gradle --no-daemon testClasses");
  skerry_detection_add_check (detection, "gradle --no-daemon test");
}

/* The installed programs are used, not a project's wrappers, which download them from hosts that are no package source.
 */
gboolean
skerry_detect_java (SkerryDetection *detection)
{
  if (skerry_detection_has (detection, POM))
    use_maven (detection);
  else
    use_gradle (detection);
  return TRUE;
}

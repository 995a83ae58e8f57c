#pragma once

#include <glib.h>

/* A set of certificates of authorities, and the files in which programs keep those. What it writes depends only on
 * what it holds, and not on the order, so that builds can use their cache. One thread at a time may use it.
 *
 * In a PEM file, Skerry's certificates stand in sections between two comment lines. So they can be told from the
 * image's own, and be taken out again. */
typedef struct _SkerryCertificates SkerryCertificates;

SkerryCertificates *skerry_certificates_new (void);
void skerry_certificates_free (SkerryCertificates *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryCertificates, skerry_certificates_free)

/* Blocks. The authorities that this computer trusts now. */
SkerryCertificates *skerry_certificates_load_system (void);

/* Adds the certificates in @text, and nothing else that it has. */
void skerry_certificates_add_pem (SkerryCertificates *self, const char *text);
/* Takes a JKS file, or a PKCS #12 file without a password. Says whether it found any. */
gboolean skerry_certificates_add_java (SkerryCertificates *self, GBytes *store);
void skerry_certificates_add_all (SkerryCertificates *self, const SkerryCertificates *other);
void skerry_certificates_remove_all (SkerryCertificates *self, const SkerryCertificates *other);

/* A section for the end of a PEM file. */
char *skerry_certificates_dup_section (const SkerryCertificates *self);
/* A JKS file with Java's usual password. */
GBytes *skerry_certificates_to_java (const SkerryCertificates *self);
/* Adds what Skerry's sections in the PEM file @text have, and returns the text without them. */
char *skerry_certificates_take_sections (SkerryCertificates *self, const char *text);

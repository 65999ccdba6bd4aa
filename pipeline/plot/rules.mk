# Tables and figures, rebuilt from the archives.
PACKAGES += libgsl-dev
MODULES += gsl

# Installing, and the release's tarball. vibekernel(1) describes the result.
PREFIX ?= /usr/local
# conda's pkg-config would take PREFIX for its own.
unexport PREFIX
export VK_PREFIX = $(PREFIX)
export DESTDIR

VERSION = $(shell sed -n 's/^.define VK_VERSION "\(.*\)"/\1/p' pipeline/base/tool.h)

.PHONY: install uninstall dist

## install: install the command `vibekernel`, the tools and the manual (PREFIX=/usr/local, DESTDIR=)
install: all
	@pipeline/install/install.sh $(TOOLS) $(LIBEXEC)

## uninstall: remove them again (same PREFIX and DESTDIR)
uninstall:
	@pipeline/install/install.sh --remove

## dist: pack the files that git tracks as vibekernel-VERSION.tar.gz
dist:
	@[ -e .git ] || { echo '`make dist` needs a git checkout.' >&2; exit 2; }
	@git ls-files -z | tar -c --null -T - --transform='s,^,vibekernel-$(VERSION)/,S' --owner=0 --group=0 --numeric-owner \
	    --mode=u+w,go+rX,go-w --mtime=@$$(git log -1 --format=%ct) | gzip -n >vibekernel-$(VERSION).tar.gz \
	    || { rm -f vibekernel-$(VERSION).tar.gz; exit 2; }
	@echo vibekernel-$(VERSION).tar.gz

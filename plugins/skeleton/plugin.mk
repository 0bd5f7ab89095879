# `make check` builds the plugin and tries it against the rules for its kind.

PLUGIN = KIND-NAME.so
HOOKGATE ?= $(shell pkg-config --variable=program hookgate)
PLUGINDIR ?= $(shell pkg-config --variable=plugindir hookgate)
CFLAGS ?= -O2 -g -Wall -Wextra

# The libraries that it uses, as pkg-config names them.
PACKAGES = hookgate PLUGIN-PACKAGES

$(PLUGIN): $(wildcard *.c *.h)
	flags=$$(pkg-config --cflags --libs $(PACKAGES)) && \
	$(CC) -D_GNU_SOURCE $(CPPFLAGS) $(CFLAGS) -pthread -shared -fPIC -fvisibility=hidden \
		$(LDFLAGS) -o $@ $(filter %.c,$^) $$flags

check: $(PLUGIN)
	$(HOOKGATE) plugin test $(PLUGIN)

install: $(PLUGIN)
	install -D -m 644 $(PLUGIN) $(DESTDIR)$(PLUGINDIR)/$(PLUGIN)

clean:
	rm -f $(PLUGIN)

.PHONY: check install clean

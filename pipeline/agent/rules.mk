# simdjson reads transcripts; nginx is the proxy that holds the credential; socat leads to it from the sandbox.
PACKAGES += libsimdjson-dev nginx socat ca-certificates
MODULES += simdjson

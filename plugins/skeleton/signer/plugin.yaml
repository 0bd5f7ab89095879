# Lay this over hookgate.yaml. After `make install`, the plugin is found as just PLUGIN-NAME.

profiles:
  standard:
    signer:
      plugin: ./KIND-NAME.so
      header: X-Signature

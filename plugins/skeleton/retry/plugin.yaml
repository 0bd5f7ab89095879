# Lay this over hookgate.yaml. After `make install`, the plugin is found as just PLUGIN-NAME.

profiles:
  standard:
    retry:
      plugin: ./KIND-NAME.so
      step: 30s

<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libjitsampler.so.1'>
  <elf-function-symbols>
    <elf-symbol name='jitsampler_error' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_flush' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_get_counts' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_register_thread' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_set_period' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_set_stack' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_set_state' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_start' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_stop' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_take_sample' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_unregister_thread' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitsampler_walk_frame_pointers' version='JITSAMPLER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='libjitsampler/arguments.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='jitsampler_error' mangled-name='jitsampler_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_error@@JITSAMPLER_1.0'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libjitsampler/sampler.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='jitsampler_counts' size-in-bits='2304' is-struct='yes' visibility='default' id='b6c8a24d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='without_registers' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='by_state' type-id='c830a673' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitsampler_options' size-in-bits='448' is-struct='yes' visibility='default' id='00c6b51d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='max_frames' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='buffer_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='state_names' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='state_name_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='jitsampler' type-id='cdbf2b80' id='9642b8bd'/>
    <typedef-decl name='jitsampler_thread' type-id='725eb1e9' id='07510802'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='2048' id='c830a673'>
      <subrange length='32' type-id='f0981eec' id='ae5bde82'/>
    </array-type-def>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='9642b8bd' const='yes' id='7d31614d'/>
    <pointer-type-def type-id='7d31614d' size-in-bits='64' id='7bbc5525'/>
    <qualified-type-def type-id='00c6b51d' const='yes' id='d6bbaf38'/>
    <pointer-type-def type-id='d6bbaf38' size-in-bits='64' id='1b749956'/>
    <pointer-type-def type-id='9642b8bd' size-in-bits='64' id='2c3e5516'/>
    <pointer-type-def type-id='2c3e5516' size-in-bits='64' id='e2202d74'/>
    <pointer-type-def type-id='b6c8a24d' size-in-bits='64' id='bbc5089d'/>
    <pointer-type-def type-id='07510802' size-in-bits='64' id='fbf24fe1'/>
    <class-decl name='jitsampler' is-struct='yes' visibility='default' is-declaration-only='yes' id='cdbf2b80'/>
    <class-decl name='jitsampler_thread' is-struct='yes' visibility='default' is-declaration-only='yes' id='725eb1e9'/>
    <function-decl name='jitsampler_start' mangled-name='jitsampler_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_start@@JITSAMPLER_1.0'>
      <parameter type-id='e2202d74' name='sampler'/>
      <parameter type-id='1b749956' name='options'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitsampler_set_period' mangled-name='jitsampler_set_period' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_set_period@@JITSAMPLER_1.0'>
      <parameter type-id='2c3e5516' name='sampler'/>
      <parameter type-id='9c313c2d' name='period'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitsampler_take_sample' mangled-name='jitsampler_take_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_take_sample@@JITSAMPLER_1.0'>
      <parameter type-id='2c3e5516' name='sampler'/>
      <parameter type-id='fbf24fe1' name='thread'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitsampler_flush' mangled-name='jitsampler_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_flush@@JITSAMPLER_1.0'>
      <parameter type-id='2c3e5516' name='sampler'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitsampler_get_counts' mangled-name='jitsampler_get_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_get_counts@@JITSAMPLER_1.0'>
      <parameter type-id='7bbc5525' name='sampler'/>
      <parameter type-id='bbc5089d' name='counts'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitsampler_stop' mangled-name='jitsampler_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_stop@@JITSAMPLER_1.0'>
      <parameter type-id='2c3e5516' name='sampler'/>
      <parameter type-id='bbc5089d' name='counts'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libjitsampler/thread.c' language='LANG_C11'>
    <class-decl name='jitsampler_registers' size-in-bits='256' is-struct='yes' visibility='default' id='fd5f0851'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pc' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sp' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fp' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='link' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitsampler_sample' size-in-bits='704' is-struct='yes' visibility='default' id='f41b89cf'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sampler' type-id='2c3e5516' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='weight' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='thread_id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='registers' type-id='fd5f0851' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='frames' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='frame_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitsampler_thread_options' size-in-bits='384' is-struct='yes' visibility='default' id='b211280c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='read_registers' type-id='edd0db87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='walk_stack' type-id='34286c32' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='on_sample' type-id='12e03c49' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='fd5f0851' const='yes' id='64c48a04'/>
    <pointer-type-def type-id='64c48a04' size-in-bits='64' id='cf65866a'/>
    <qualified-type-def type-id='f41b89cf' const='yes' id='6c337604'/>
    <pointer-type-def type-id='6c337604' size-in-bits='64' id='83030a6a'/>
    <qualified-type-def type-id='b211280c' const='yes' id='daeab4c3'/>
    <pointer-type-def type-id='daeab4c3' size-in-bits='64' id='887acacb'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='974ab463' size-in-bits='64' id='edd0db87'/>
    <pointer-type-def type-id='fd5f0851' size-in-bits='64' id='2e094ef9'/>
    <pointer-type-def type-id='fbf24fe1' size-in-bits='64' id='69739c91'/>
    <pointer-type-def type-id='48bbf838' size-in-bits='64' id='34286c32'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='a0026eed' size-in-bits='64' id='12e03c49'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='jitsampler_register_thread' mangled-name='jitsampler_register_thread' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_register_thread@@JITSAMPLER_1.0'>
      <parameter type-id='69739c91' name='thread'/>
      <parameter type-id='887acacb' name='options'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitsampler_unregister_thread' mangled-name='jitsampler_unregister_thread' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_unregister_thread@@JITSAMPLER_1.0'>
      <parameter type-id='fbf24fe1' name='thread'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitsampler_set_state' mangled-name='jitsampler_set_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_set_state@@JITSAMPLER_1.0'>
      <parameter type-id='fbf24fe1' name='thread'/>
      <parameter type-id='8f92235e' name='state'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='jitsampler_set_stack' mangled-name='jitsampler_set_stack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_set_stack@@JITSAMPLER_1.0'>
      <parameter type-id='fbf24fe1' name='thread'/>
      <parameter type-id='eaa32e2f' name='lowest'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='974ab463'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='2e094ef9'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='48bbf838'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='cf65866a'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='a0026eed'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='83030a6a'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='libjitsampler/walk.c' language='LANG_C11'>
    <qualified-type-def type-id='07510802' const='yes' id='0ba8bfd2'/>
    <pointer-type-def type-id='0ba8bfd2' size-in-bits='64' id='52a63368'/>
    <function-decl name='jitsampler_walk_frame_pointers' mangled-name='jitsampler_walk_frame_pointers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitsampler_walk_frame_pointers@@JITSAMPLER_1.0'>
      <parameter type-id='52a63368' name='thread'/>
      <parameter type-id='cf65866a' name='registers'/>
      <parameter type-id='5d6479ae' name='frames'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <return type-id='b59d7dce'/>
    </function-decl>
  </abi-instr>
</abi-corpus>

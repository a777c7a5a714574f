<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libjitwriter.so.1'>
  <elf-function-symbols>
    <elf-symbol name='jitwriter_add' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_add_entry_counts' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_add_function' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_add_object' version='JITWRITER_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_add_source' version='JITWRITER_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_close' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_error' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_listen' version='JITWRITER_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_move' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_now' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_open' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_path' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_pause' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_remove' version='JITWRITER_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_remove_since' version='JITWRITER_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_resume' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_room_needed' version='JITWRITER_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitwriter_stop_listening' version='JITWRITER_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='libjitwriter/failure.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='jitwriter_error' mangled-name='jitwriter_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_error@@JITWRITER_1.0'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libjitwriter/listen_linux.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <typedef-decl name='jitwriter' type-id='b70b9bf7' id='c06ded80'/>
    <typedef-decl name='jitwriter_listener' type-id='1496e6a0' id='856b3cc9'/>
    <typedef-decl name='jitwriter_switch' type-id='5d4b1632' id='6c871039'/>
    <pointer-type-def type-id='c06ded80' size-in-bits='64' id='296226ff'/>
    <pointer-type-def type-id='856b3cc9' size-in-bits='64' id='6afbb626'/>
    <pointer-type-def type-id='6afbb626' size-in-bits='64' id='763f94e4'/>
    <pointer-type-def type-id='6c871039' size-in-bits='64' id='599d2cc2'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <class-decl name='jitwriter' is-struct='yes' visibility='default' is-declaration-only='yes' id='b70b9bf7'/>
    <class-decl name='jitwriter_listener' is-struct='yes' visibility='default' is-declaration-only='yes' id='1496e6a0'/>
    <function-decl name='jitwriter_listen' mangled-name='jitwriter_listen' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_listen@@JITWRITER_1.1'>
      <parameter type-id='763f94e4' name='listener'/>
      <parameter type-id='599d2cc2' name='on_switch'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_stop_listening' mangled-name='jitwriter_stop_listening' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_stop_listening@@JITWRITER_1.1'>
      <parameter type-id='6afbb626' name='listener'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='5d4b1632'>
      <parameter type-id='296226ff'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='libjitwriter/logging.c' language='LANG_C11'>
    <class-decl name='jitwriter_entry_count' size-in-bits='192' is-struct='yes' visibility='default' id='fc6961a0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='entries' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitwriter_function' size-in-bits='1216' is-struct='yes' visibility='default' id='ef63c520'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='code' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='read_from' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='lines' type-id='a50e323f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='line_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='inline_sites' type-id='584e2658' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='inline_site_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='inline_ranges' type-id='417037a4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='inline_range_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='unwind_steps' type-id='e18784b7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='unwind_step_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='eh_frame' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='eh_frame_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='room_after' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='timestamp' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='part_of' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='patches' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitwriter_inline_range' size-in-bits='96' is-struct='yes' visibility='default' id='07aae51b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offset' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='site' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitwriter_inline_site' size-in-bits='192' is-struct='yes' visibility='default' id='4317b2cd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='call_line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='call_file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitwriter_line' size-in-bits='192' is-struct='yes' visibility='default' id='d04bcfe2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offset' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='column' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitwriter_unwind_step' size-in-bits='128' is-struct='yes' visibility='default' id='6b4cb9c4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offset' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reg' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='amount' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='fc6961a0' const='yes' id='bab74653'/>
    <pointer-type-def type-id='bab74653' size-in-bits='64' id='6783f07b'/>
    <qualified-type-def type-id='ef63c520' const='yes' id='b8991cc1'/>
    <pointer-type-def type-id='b8991cc1' size-in-bits='64' id='840885f1'/>
    <qualified-type-def type-id='07aae51b' const='yes' id='49a94066'/>
    <pointer-type-def type-id='49a94066' size-in-bits='64' id='417037a4'/>
    <qualified-type-def type-id='4317b2cd' const='yes' id='cf209762'/>
    <pointer-type-def type-id='cf209762' size-in-bits='64' id='584e2658'/>
    <qualified-type-def type-id='d04bcfe2' const='yes' id='5e55280f'/>
    <pointer-type-def type-id='5e55280f' size-in-bits='64' id='a50e323f'/>
    <qualified-type-def type-id='6b4cb9c4' const='yes' id='4ed1f6e7'/>
    <pointer-type-def type-id='4ed1f6e7' size-in-bits='64' id='e18784b7'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <function-decl name='jitwriter_add' mangled-name='jitwriter_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_add@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='eaa32e2f' name='code'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_add_function' mangled-name='jitwriter_add_function' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_add_function@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='840885f1' name='function'/>
      <parameter type-id='5d6479ae' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_room_needed' mangled-name='jitwriter_room_needed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_room_needed@@JITWRITER_1.0'>
      <parameter type-id='840885f1' name='function'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitwriter_add_entry_counts' mangled-name='jitwriter_add_entry_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_add_entry_counts@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='6783f07b' name='counts'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_add_source' mangled-name='jitwriter_add_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_add_source@@JITWRITER_1.1'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libjitwriter/moves.c' language='LANG_C11'>
    <function-decl name='jitwriter_move' mangled-name='jitwriter_move' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_move@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='9c313c2d' name='id'/>
      <parameter type-id='eaa32e2f' name='code'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_remove_since' mangled-name='jitwriter_remove_since' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_remove_since@@JITWRITER_1.1'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='9c313c2d' name='id'/>
      <parameter type-id='9c313c2d' name='time'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_remove' mangled-name='jitwriter_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_remove@@JITWRITER_1.1'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_pause' mangled-name='jitwriter_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_pause@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_resume' mangled-name='jitwriter_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_resume@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libjitwriter/object_logging.c' language='LANG_C11'>
    <class-decl name='jitwriter_object' size-in-bits='256' is-struct='yes' visibility='default' id='d7a3b52f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bytes' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='timestamp' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='d7a3b52f' const='yes' id='68e603d2'/>
    <pointer-type-def type-id='68e603d2' size-in-bits='64' id='1a183f68'/>
    <function-decl name='jitwriter_add_object' mangled-name='jitwriter_add_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_add_object@@JITWRITER_1.1'>
      <parameter type-id='296226ff' name='writer'/>
      <parameter type-id='1a183f68' name='object'/>
      <parameter type-id='5d6479ae' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libjitwriter/open.c' language='LANG_C11'>
    <class-decl name='jitwriter_options' size-in-bits='256' is-struct='yes' visibility='default' id='4d9c9e86'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='directory' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='max_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='mode' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='4d9c9e86' const='yes' id='e7e273ed'/>
    <pointer-type-def type-id='e7e273ed' size-in-bits='64' id='d07c4245'/>
    <pointer-type-def type-id='296226ff' size-in-bits='64' id='fa83214f'/>
    <function-decl name='jitwriter_open' mangled-name='jitwriter_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_open@@JITWRITER_1.0'>
      <parameter type-id='fa83214f' name='writer'/>
      <parameter type-id='d07c4245' name='options'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_close' mangled-name='jitwriter_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_close@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='jitwriter_path' mangled-name='jitwriter_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_path@@JITWRITER_1.0'>
      <parameter type-id='296226ff' name='writer'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libjitwriter/session.c' language='LANG_C11'>
    <qualified-type-def type-id='c06ded80' const='yes' id='b9b89950'/>
    <pointer-type-def type-id='b9b89950' size-in-bits='64' id='d7999b0e'/>
    <function-decl name='jitwriter_now' mangled-name='jitwriter_now' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitwriter_now@@JITWRITER_1.0'>
      <parameter type-id='d7999b0e' name='writer'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
</abi-corpus>

<abi-corpus version='2.1' architecture='elf-amd-x86_64'>
  <elf-function-symbols>
    <elf-symbol name='jithooks_add_symbol' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jithooks_function_entry' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jithooks_move_symbol' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='libjitwriter/hooks/provider.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uintptr_t' type-id='f0981eeb' id='e475ab95'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='jithooks_add_symbol' mangled-name='jithooks_add_symbol' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jithooks_add_symbol'>
      <parameter type-id='eaa32e2f' name='code'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jithooks_move_symbol' mangled-name='jithooks_move_symbol' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jithooks_move_symbol'>
      <parameter type-id='eaa32e2f' name='old_code'/>
      <parameter type-id='eaa32e2f' name='new_code'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jithooks_function_entry' mangled-name='jithooks_function_entry' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jithooks_function_entry'>
      <parameter type-id='e475ab95' name='function'/>
      <parameter type-id='e475ab95' name='return_address_location'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
</abi-corpus>

# Compiles pfa to WebAssembly and makes the page. build.sh runs this in build/web, with `top` and `libraries` set.
include $(top)/sources.am

web = $(top)/lang/front/web
stood_in_for = runtime/formats/program.c runtime/base/solvers/child.c lang/eval/stack.c \
    lang/front/editor.c lang/front/history.c lang/front/repl.c
generated = lang/syntax/lexer.c lang/syntax/parser.c stdlib/sources.c
sources = $(filter-out $(stood_in_for),$(filter %.c,$(runtime_sources) $(language_sources))) $(generated) \
    lang/front/main.c lang/front/web/host.c
objects = $(sources:%.c=objects/%.o)
vpath %.c .. $(top)

flags = -O2 -msimd128 -sSUPPORT_LONGJMP=wasm

index.html: pfa.cjs node_modules/.package-lock.json ../pfa $(wildcard $(web)/*.* $(web)/source/* $(top)/docs/*.md) \
    $(shell find $(top)/examples -type f)
	rm -rf source && cp -r $(web)/source $(web)/bundle.mjs $(web)/tsconfig.json . && node bundle.mjs $(top)

objects/%.o: %.c
	mkdir -p $(@D)
	emcc $(flags) -std=c11 -ffp-contract=off -fopenmp-simd -Wall -Werror -MMD -MP -D_XOPEN_SOURCE=700 -I.. -I$(top) \
	    -isystem $(libraries)/include -c $< -o $@

pfa.cjs: $(objects) $(wildcard $(libraries)/lib/*.a)
	: machine.ts supplies these. The linker is only told that they exist, so that any other missing name is an error.
	echo 'mergeInto(LibraryManager.library, {should_stop: "abort", draw: "abort", take_drawing: "abort"});' > imports.js
	emcc $(flags) $(objects) -L$(libraries)/lib -lflint -lgmp -lgsl -lexpat -lz -lutf8proc -lnodefs.js -o pfa.js \
	    -sMODULARIZE -sENVIRONMENT=worker,node -sINVOKE_RUN=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB \
	    -sTOTAL_STACK=8MB -sINITIAL_MEMORY=32MB -sDYNAMIC_EXECUTION=0 -sNODEJS_CATCH_EXIT=0 -sNODEJS_CATCH_REJECTION=0 \
	    -sEXPORTED_FUNCTIONS=_main,_malloc,_free,_web_start,_web_answer -sEXPORTED_RUNTIME_METHODS=FS,ENV,callMain \
	    --js-library imports.js
	mv pfa.js $@

node_modules/.package-lock.json: $(web)/package.json $(web)/package-lock.json
	cp $^ . && npm ci --no-audit --no-fund

-include $(objects:.o=.d)

# The viewer's modules become one script by losing their imports and exports. So their top-level
# names must differ, and only main.js, which comes last, may use another module as it loads.
VIEWER := report/page/viewer
VIEWER_MODULES := $(filter-out %/main.js,$(sort $(wildcard $(VIEWER)/*.js))) $(VIEWER)/main.js

$(BUILD)/page/viewer.js: $(VIEWER_MODULES)
	@mkdir -p $(@D)
	sed -e '/^import .*;$$/d' -e 's/^export //' $^ >$@

$(BUILD)/page/viewer.html: $(VIEWER)/page.html $(VIEWER)/page.css $(BUILD)/page/viewer.js
	sed -e '/^<style>$$/r $(VIEWER)/page.css' -e '/^<script .*>$$/r $(BUILD)/page/viewer.js' $< >$@

$(BUILD)/page/viewer.c: $(BUILD)/page/viewer.html
	{ echo 'const unsigned char page_viewer[] = {'; od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; \
	    echo '0};'; } >$@

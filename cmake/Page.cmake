# The page, which is bundled from web/ if `npm ci` has been run there, and embedded in the server.

set(web ${PROJECT_SOURCE_DIR}/web)
set(bundle ${PROJECT_BINARY_DIR}/web)

# A glob, so that the build notices when the packages come or go.
file(GLOB bundler CONFIGURE_DEPENDS ${web}/node_modules/esbuild/package.json)
find_program(NODE_PROGRAM NAMES node nodejs)

rl_embed(server rl_page_icon ${web}/icon.svg)
if(bundler AND NODE_PROGRAM)
    file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
    add_custom_command(
        OUTPUT ${bundle}/page.js ${bundle}/page.css
        COMMAND ${NODE_PROGRAM} ${web}/bundle.js ${bundle}
        DEPENDS ${page_sources} ${web}/bundle.js ${web}/tsconfig.json
                ${web}/node_modules/.package-lock.json
        COMMENT "Bundling the page"
        VERBATIM)
    rl_embed(server rl_page_html ${web}/index.html)
    rl_embed(server rl_page_js ${bundle}/page.js)
    rl_embed(server rl_page_css ${bundle}/page.css)
else()
    message(NOTICE "The server will have no page. For that, run `npm ci --prefix web`, with Node.js.")
    file(CONFIGURE OUTPUT ${bundle}/nothing CONTENT "")
    rl_embed(server rl_page_html ${web}/unbuilt.html)
    rl_embed(server rl_page_js ${bundle}/nothing)
    rl_embed(server rl_page_css ${bundle}/nothing)
endif()

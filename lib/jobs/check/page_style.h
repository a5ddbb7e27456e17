/* The top of the checker's page. Its filters are CSS, so that the page runs no script. */
#ifndef NMTI_JOBS_CHECK_PAGE_STYLE_H
#define NMTI_JOBS_CHECK_PAGE_STYLE_H

#define NMTI_PAGE_HEAD                                                                       \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                \
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"             \
    "<meta http-equiv=\"Content-Security-Policy\"\n"                                         \
    " content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"           \
    "<title>Normal map report</title>\n<style>\n"                                            \
    ":root{color-scheme:light dark;--page:#f4f4f7;--card:#fff;--text:#1c1c24;--dim:#5d5d6b;" \
    "--line:#dcdce4;--error:#c0262d;--warning:#946200;--ok:#1a7a3c}\n"                       \
    "@media(prefers-color-scheme:dark){:root{--page:#15151a;--card:#202028;--text:#e8e8ee;"  \
    "--dim:#a0a0b0;--line:#383844;--error:#ff8085;--warning:#e8b64c;--ok:#62cf88}}\n"        \
    "*{box-sizing:border-box}\n"                                                             \
    "body{max-width:66rem;margin:0 auto;padding:1.5rem 1rem;background:var(--page);"         \
    "color:var(--text);font:15px/1.45 system-ui,sans-serif}\n"                               \
    "h1{margin:0 0 .75rem;font-size:1.5rem}\n"                                               \
    "h3{margin:.75rem 0 0;font-size:.95rem;overflow-wrap:anywhere}h3~img{width:6rem}\n"      \
    "h2{margin:0;font-size:1.05rem;overflow-wrap:anywhere}\n"                                \
    "p{margin:.2rem 0}\n"                                                                    \
    ".error{--mark:var(--error)}.warning{--mark:var(--warning)}.ok{--mark:var(--ok)}"        \
    ".other{--mark:var(--dim)}\n"                                                            \
    "nav{display:flex;flex-wrap:wrap;gap:.5rem;margin-bottom:1rem}\n"                        \
    "label{padding:.3rem .8rem .3rem .5rem;border:1px solid var(--line);border-radius:1rem;" \
    "background:var(--card);color:var(--mark);font-weight:600;cursor:pointer}\n"             \
    "input{margin-right:.45rem;accent-color:var(--mark);vertical-align:-.1em}\n"             \
    "body:has(#error:not(:checked)) article.error,body:has(#ok:not(:checked)) article.ok,"   \
    "body:has(#warning:not(:checked)) article.warning,"                                      \
    "body:has(#other:not(:checked)) article.other{display:none}\n"                           \
    "article{display:flex;gap:1rem;align-items:flex-start;margin:.75rem 0;padding:1rem;"     \
    "border:1px solid var(--line);border-left:4px solid var(--mark);border-radius:.5rem;"    \
    "background:var(--card);break-inside:avoid}\n"                                           \
    "article>img{flex:none;width:10rem;height:10rem;object-fit:contain;border-radius:.3rem;" \
    "background:var(--page)}\n"                                                              \
    "article.ok>img,article.other>img{width:6rem;height:6rem}\n"                             \
    "article>div{flex:1;min-width:0}\n"                                                      \
    ".dim,figcaption{color:var(--dim)}\n"                                                    \
    ".facts{font-size:.85rem}\n"                                                             \
    "ul{margin:0;padding:0;list-style:none}\n"                                               \
    "li{margin-top:.6rem;overflow-wrap:anywhere}\n"                                          \
    "li b{margin-right:.3rem;color:var(--mark)}\n"                                           \
    "code{display:block;margin-top:.3rem;padding:.35rem .6rem;border-radius:.3rem;"          \
    "background:var(--page);font:13px/1.4 ui-monospace,monospace;white-space:pre-wrap;"      \
    "user-select:all}\n"                                                                     \
    "figure{margin:.75rem 0 0}figure img{max-width:100%;border-radius:.3rem}\n"              \
    "@media(max-width:36rem){article{flex-direction:column;align-items:stretch}}\n"          \
    "</style>\n</head>\n<body>\n<h1>Normal map report</h1>\n"

#endif

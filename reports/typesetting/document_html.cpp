#include "reports/typesetting/document.hpp"

namespace trilemma::reports {
namespace {

constexpr std::string_view document_style =
    R"(body { max-width: 48rem; margin: 2rem auto; padding: 0 1rem; color: #111; background: #fff;
  font: 1rem/1.55 "Latin Modern Roman", Cambria, Georgia, serif; overflow-wrap: anywhere }
header { text-align: center }
h1 { font-weight: normal; margin-bottom: 0 }
h3 { font-size: 1.05rem; margin: 1.6rem 0 0.4rem }
p, pre { margin: 0.45rem 0 }
a { color: #124a8c }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math }
.display { margin-left: 1.5rem; padding: 0.2rem 0; overflow-x: auto; overflow-y: hidden }
.display math { margin: 0.15rem 0 }
code, pre, .verbatim { font-family: monospace; font-size: 0.8rem }
pre { white-space: pre-wrap }
pre span { display: block; min-height: 1em }
)";

Html render_html_inline(const Inline& part, MathStyle style) {
  switch (part.kind) {
    case Inline::Kind::strong: return Html("<strong>{}</strong>", part.text);
    case Inline::Kind::emphasis: return Html("<em>{}</em>", part.text);
    case Inline::Kind::code: return Html("<code>{}</code>", part.text);
    case Inline::Kind::math: return render_mathml(part.math, style);
    case Inline::Kind::reference: return Html("<a href='#item-{0}'>{0}</a>", part.text);
    case Inline::Kind::plain: break;
  }
  return Html("{}", part.text);
}

Html render_html_block(const Block& block) {
  Html content;
  if (!block.number.empty()) content = Html("<span id='item-{0}'>{0}</span>&#8195;", block.number);
  for (const Inline& part : block.content.parts) {
    content += render_html_inline(
        part, block.kind == Block::Kind::display ? MathStyle::display : MathStyle::text);
  }
  for (const std::string& line : block.lines)
    content += Html("<span style='padding-left: {0}ch; text-indent: -{0}ch'>{1}\n</span>",
                    find_text_column(line) + 2, line);
  switch (block.kind) {
    case Block::Kind::section: return Html("<h2>{}</h2>\n", content);
    case Block::Kind::subsection: return Html("<h3>{}</h3>\n", content);
    case Block::Kind::list_item: return Html("<li>{}</li>\n", content);
    case Block::Kind::display: return Html("<div class='display'>{}</div>\n", content);
    case Block::Kind::code: return Html("<pre>{}</pre>\n", content);
    case Block::Kind::paragraph: break;
  }
  return Html("<p>{}</p>\n", content);
}

}  // namespace

std::string render_html_document(const Document& document) {
  Html body;
  bool is_in_list = false;
  for (const Block& block : document.blocks) {
    if ((block.kind == Block::Kind::list_item) != is_in_list)
      body += is_in_list ? Html("</ul>\n") : Html("<ul>\n");
    is_in_list = block.kind == Block::Kind::list_item;
    body += render_html_block(block);
  }
  if (is_in_list) body += Html("</ul>\n");
  return Html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<title>{0}</title>
{1}</head>
<body><header><h1>{0}</h1><p>{2}</p></header>
<main>
{3}</main></body></html>
)",
              document.title, Html::make_style_element(document_style), document.subtitle, body)
      .markup();
}

}  // namespace trilemma::reports

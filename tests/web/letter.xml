<?xml version="1.0" encoding="UTF-8"?>
<!-- A made-up letter. -->
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader><fileDesc>
    <titleStmt><title>An einen Freund</title></titleStmt>
    <publicationStmt><p>Made up.</p></publicationStmt>
    <sourceDesc><p>Made up.</p></sourceDesc>
  </fileDesc></teiHeader>
  <text><body>
    <p><placeName key='weimar' >Weimar</placeName>, im <persName>März</persName>. 𝔊eſtern kam Professor Grimm
      aus Kas<lb break="no"/>sel &amp; brachte Grüße von <hi rend="u">Cotta</hi> und Lindau.</p>
    <p>Die Akademie tagt im Kantonsrat.</p>
  </body></text>
</TEI>

<?xml version="1.0"?>
<chroma>
  <Param>
    <InlineMeasurements>
      <elem>
        <Name>RECTANGLE</Name>
        <Param><r>1</r><t>1</t></Param>
        <NamedObject><gauge_id>default_gauge_field</gauge_id></NamedObject>
      </elem>
      <elem>
        <Name>RECTANGLE</Name>
        <Param><r>2</r><t>3</t></Param>
        <NamedObject><gauge_id>default_gauge_field</gauge_id></NamedObject>
      </elem>
    </InlineMeasurements>
    <nrow>4 4 4 8</nrow>
  </Param>
  <Cfg><cfg_type>WEAK_FIELD</cfg_type></Cfg>
</chroma>
